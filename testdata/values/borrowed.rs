// Even optimised, a parameter that is borrowed lives in a stack slot.
#[inline(never)]
#[no_mangle]
pub fn show(first: u64, second: u64) {
    let count = std::env::args().count();
    println!("{} {} {}", count, first, second);
}

fn main() {
    let one = std::env::args().count() as u64;
    show(one + 6, one + 8);
}
