function innermost(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += Math.sqrt(i);
  return sum;
}

function outermost() {
  let sum = 0;
  for (let i = 0; i < 3000; i++) sum += innermost(20000);
  return sum;
}

console.log(process.pid, outermost());
