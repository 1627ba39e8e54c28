// Strings that end in no NUL.
#[inline(never)]
#[no_mangle]
pub fn greet(whole: &String, part: &str) -> bool {
    whole.as_str() == part
}

fn main() {
    let mut text = "longer_than_the_small_buffer.".repeat(std::env::args().count());
    text.pop();
    std::process::exit(greet(&text, &text[7..11]) as i32);
}
