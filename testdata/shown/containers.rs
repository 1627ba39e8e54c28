// The tests know what main() passes.
#![allow(dead_code)]
use std::rc::Rc;

pub struct Point { x: i32, y: i32 }
#[derive(Clone, Copy)]
pub enum Mode { Fast, Slow }
pub enum Shape { Empty, Circle { radius: u16 }, Line(i8, i64), Label(String) }

fn keep<T>(value: &T) {
    unsafe { std::arch::asm!("/* {0} */", in(reg) value as *const T) }
}

#[no_mangle]
#[inline(never)]
pub fn borrowed(name: &str, numbers: &[i32], limit: Option<u32>) {
    keep(&(name, numbers, limit));
}

#[no_mangle]
#[inline(never)]
pub fn owned(name: String, numbers: Vec<i16>, boxed: Box<Point>, words: &Vec<String>, counted: &Rc<u8>) {
    keep(&name); keep(&numbers); keep(&(&*boxed, words, counted));
}

#[no_mangle]
#[inline(never)]
pub fn niches(point: Option<&Point>, name: &Option<String>, truth: &Option<Option<bool>>, mode: &Option<Mode>) {
    keep(&(point, name, truth, mode));
}

#[no_mangle]
#[inline(never)]
pub fn variants(shape: &Shape, result: &Result<char, (u8, f32)>) {
    keep(&(shape, result));
}

#[no_mangle]
#[inline(never)]
pub fn counted(text: &Rc<str>, numbers: &std::sync::Arc<[i64]>) -> Option<u32> {
    keep(&(text, numbers));
    Some(text.len() as u32)
}

fn main() {
    borrowed(&"sliced here"[..6], &[1, -2, 3], Some(7));
    borrowed("", &[], None);
    let words = vec!["één".to_string(), "two".to_string()];
    owned("owned".to_string(), vec![4, -5], Box::new(Point { x: 3, y: -4 }), &words, &Rc::new(6));
    niches(Some(&Point { x: 1, y: 2 }), &Some("inner".to_string()), &Some(Some(false)), &Some(Mode::Slow));
    niches(None, &None, &Some(None), &None);
    variants(&Shape::Empty, &Ok('é'));
    variants(&Shape::Circle { radius: 9 }, &Err((1, 0.5)));
    variants(&Shape::Line(-1, 1 << 40), &Ok('x'));
    variants(&Shape::Label("label".to_string()), &Ok('x'));
    keep(&counted(&Rc::from("shared"), &vec![5, -6].into()));
}
