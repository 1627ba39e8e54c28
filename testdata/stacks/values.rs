// Crashes under frames whose variables are known from this source.
use std::ptr::{read_volatile, write_volatile};

pub enum Shape {
    Dot,
    Circle { radius: u32 },
}

pub enum Tree {
    Leaf,
    Fork(Box<Tree>, Box<Tree>, Box<Tree>),
    Tagged { tag: i32, inner: Box<Tree> },
}

pub struct Order {
    pub id: u64,
    pub items: Vec<i32>,
    pub note: Option<String>,
}

static ONE: u64 = 1;
static mut KEPT: usize = 0;

fn one() -> u64 {
    unsafe { read_volatile(&ONE) }
}

fn keep<T>(value: &T) {
    unsafe { write_volatile(std::ptr::addr_of_mut!(KEPT), value as *const T as usize) }
}

#[inline(never)]
fn crash(code: u64) -> u64 {
    unsafe { write_volatile((one() * 32) as *mut u64, code) };
    code + one()
}

// It leaves by a jump, which no DIE describes.
#[inline(never)]
fn relay(code: u64) -> u64 {
    crash(code + one())
}

#[inline(never)]
fn ship(order: &Order, label: &str, count: u64) -> u64 {
    let shape = if one() == 1 { Shape::Circle { radius: 9 } } else { Shape::Dot };
    let pair = (one() as i32 - 4, one() == 1);
    let tree = Tree::Tagged { tag: 4, inner: Box::new(Tree::Leaf) };
    keep(&tree);
    keep(&shape);
    keep(&pair);
    keep(&label);
    keep(&order);
    relay(count + 1) * count
}

fn main() {
    let order = Order { id: one() * 7, items: vec![1, -2, 3], note: Some("fragile".to_string()) };
    keep(&ship(&order, if one() == 1 { "express" } else { "slow" }, one() * 12));
}
