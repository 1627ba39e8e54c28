// Each function that a test names is on one line, with a tag in a comment.
#[inline(always)]
fn keep<T>(item: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&item) };
    std::mem::forget(item);
    copy
}

pub mod gate {
    use super::keep;

    pub trait Swing {
        fn swing(&self) -> u32;
    }
    pub struct Door(pub u32);
    pub struct Hatch<T>(pub T);

    #[inline(never)] pub fn admit(n: u32) -> u32 { keep(n) + 3 } // admit
    #[inline(never)] pub fn echo<T>(item: T) -> T { keep(item) } // echo
    #[inline(always)] pub fn stamp(n: u32) -> u32 { keep(n) ^ 9 } // stamp

    impl Door {
        #[inline(never)] pub fn new(n: u32) -> Door { Door(keep(n) * 5) } // door-new
    }
    impl<T> Hatch<T> {
        #[inline(never)] pub fn new(item: T) -> Hatch<T> { keep(7); Hatch(keep(item)) } // hatch-new
    }
    impl Swing for Door {
        #[inline(never)] fn swing(&self) -> u32 { keep(self.0) * 11 } // door-swing
    }
    impl<T> Swing for Hatch<T> {
        #[inline(never)] fn swing(&self) -> u32 { keep(13) } // hatch-swing
    }
}

fn main() {
    use gate::*;
    let n = stamp(admit(keep(1)));
    keep(echo(n) as u64 + echo(n as u64));
    keep(Door::new(n).swing() + Hatch::new(n).swing());
}
