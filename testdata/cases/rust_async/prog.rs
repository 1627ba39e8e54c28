use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

fn black_box<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

struct Idle;
impl Wake for Idle {
    fn wake(self: Arc<Self>) {}
}

struct Later(bool);
impl Future for Later {
    type Output = ();
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

async fn fetch_row(id: u64) -> u64 {
    let key = black_box(id * 10);
    Later(black_box(false)).await;
    black_box(key + 1)
}

#[inline(never)]
fn finish(mut task: Pin<Box<dyn Future<Output = u64>>>) {
    let waker = Waker::from(Arc::new(Idle));
    while task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {}
}

fn main() {
    for id in 0..black_box(5) {
        finish(Box::pin(fetch_row(id)));
    }
}
