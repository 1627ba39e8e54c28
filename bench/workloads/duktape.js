// Uses much of the language and its built-in objects.
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
function sum() { var s = 0; for (var i = 0; i < arguments.length; i++) s += arguments[i]; return s; }
fib(12); sum.apply(null, [1, 2, 3]); sum.call(null, 1); sum.bind(null, 1)(2); new Function("a", "return a * 2")(3); eval("var late = 1 + 2");
var list = [];
for (var i = 0; i < 120; i++) list.push(i * 7919 % 101);
list.sort(function (a, b) { return a - b; }).reverse().splice(3, 4, "a", "b");
list.map(String).filter(function (s) { return s.length > 1; }).concat([1], 2).slice(2, 30).reduce(function (a, b) { return a + b; });
list.unshift(list.shift(), list.pop()); list.indexOf(50); list.length = 80; list[5000] = 1; list.length = 60;
var text = list.join(", ");
text.replace(/(\d)(\d)/g, "$2$1").replace("a", function (m) { return m + m; }).split(/,\s*/).toString().toUpperCase().toLowerCase().trim();
text.match(/\b[1-5]+?\d{1,2}(?=,)|x*$/gi); text.search(/[^\w\s]/); new RegExp("(a|b)\\1").test(text); text.substring(2, 9).substr(1).slice(-3).charAt(0);
String.fromCharCode(228, 8364).charCodeAt(1); text.indexOf("9"); text.localeCompare("a"); "\u20acx".repeat(30).charAt(41); text.startsWith("1");
decodeURIComponent(encodeURIComponent("a b/\u00e4")); unescape(escape("\u20ac ")); parseInt("ff", 16); parseFloat("1.5e3"); isNaN("x");
for (i = 1; i < 20; i++) {
  var x = i / 7;
  [x.toFixed(3), x.toString(2), x.toExponential(2), x.toPrecision(4), +("" + x), Math.max(x, 1), Math.floor(x), Math.round(x), Math.pow(x, 2), Math.sin(x)];
  [i << 2, i >> 1, -i >>> 3, i & 5 | 2 ^ ~i, x % 2, x ** 2, i == "3", i === x, "a" < "b", x >= i, !x, typeof x, void 0, i && x || 0, x--, null == undefined];
}
function Shape(n) { this.n = n; }
Shape.prototype = { get twice() { return this.n * 2; }, set twice(v) { this.n = v / 2; }, valueOf: function () { return this.n; } };
outer: for (i = 0; i < 30; i++) {
  var shape = new Shape(i); shape.twice = shape.twice + shape; shape["k" + i] = shape; shape.n++;
  for (var key in shape) { if (key === "twice") continue outer; switch (i % 3) { case 0: break; case 1: delete shape[key]; default: key in shape; } }
  do { with (shape) { n += shape instanceof Shape; } } while (false);
}
var big = Object.create(Shape.prototype, { fixed: { value: 1, enumerable: true } });
for (i = 0; i < 80; i++) big["p" + i] = i;
Object.defineProperty(big, "lazy", { get: fib, configurable: true }); Object.getOwnPropertyDescriptor(big, "lazy"); Object.keys(big); Object.assign({}, big);
Object.isFrozen(Object.freeze(big)); big.hasOwnProperty("p1"); Object.getPrototypeOf(big); Object.prototype.toString.call(big); Reflect.ownKeys(big); big[Symbol("s")];
var proxy = new Proxy({}, { get: function () { return 1; }, has: function () { return true; } }); proxy.a; "a" in proxy; proxy.b = 2;
var data = { a: [1, 2.5, null, true, "q\n\u00e4"], b: { c: {} }, d: new Date(0) };
JSON.parse(JSON.stringify(data, null, 2), function (k, v) { return v; }); Duktape.dec("jx", Duktape.enc("jx", data)); CBOR.decode(CBOR.encode(data));
Duktape.dec("base64", Duktape.enc("base64", text)); Duktape.dec("hex", Duktape.enc("hex", text)); new TextDecoder().decode(new TextEncoder().encode(text));
var bytes = new Uint8Array(64); bytes.set([1, 2, 3]); bytes[4] = bytes[1]; new Float64Array(bytes.buffer).subarray(1)[0] = 1.5; new DataView(bytes.buffer).getInt32(0); new Buffer("abc").toString();
var date = new Date(Date.UTC(2020, 1, 28)); date.setUTCDate(31); date.getUTCDay(); Date.parse(date.toISOString());
["null.x", "absent()", "x = = 1", "throw new RangeError('r')", "'use strict'; big.p1 = 2", "new Array(-1)", "JSON.parse('{')", "(1)()"].forEach(function (source) {
  try { eval(source); } catch (e) { String(e.stack) + e; } finally { late++; }
});
var thread = new Duktape.Thread(function (v) { for (;;) v = Duktape.Thread.yield(v + 1); });
for (i = 0; i < 10; i++) { Duktape.Thread.resume(thread, i); Duktape.fin({ self: (function (c) { return function () { return c; }; })(i) }, fib); }
Duktape.gc();
