// Functions whose ends are hard to find. FIRST and LAST mark the lines that -L must give.
use std::hint::black_box;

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
    black_box(text).len() + black_box(r#"" } \"#).len() + n

} // LAST literals

fn main() {
    black_box(lifetimes(black_box("x"), [0; 2]));
    black_box(literals(black_box(1)));
}
