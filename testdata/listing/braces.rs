// Functions whose ends are hard to find. FIRST and LAST mark the lines that -L must give.
fn opaque<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

#[inline(never)]
fn lifetimes<'a>(text: &'a str, _pad: [u8; 2]) -> &'a str { // FIRST lifetimes
    'scan: for c in text.chars() { if c == '}' || c == 'é' { break 'scan; }
    }
    text

} // LAST lifetimes

#[inline(never)]
fn literals(n: usize) -> usize { // FIRST literals
    /* nested /* } */ } */
    let text = "}
}";
    opaque(text).len() + opaque(r#"" } \"#).len() + n

} // LAST literals

fn main() {
    opaque(lifetimes(opaque("x"), [0; 2]));
    opaque(literals(opaque(1)));
}
