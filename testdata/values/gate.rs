// A reference, a slice, a tuple and a struct in two registers.
pub struct Ticket {
    pub seat: u8,
    pub price: i64,
    pub span: (u16, i32),
}

#[inline(never)]
#[no_mangle]
pub fn admit(ticket: &Ticket, rows: &[u32], pair: (i32, i64)) -> i64 {
    let span = ticket.span.0 as i64 + ticket.span.1 as i64;
    ticket.seat as i64 + ticket.price + span + rows[1] as i64 + pair.0 as i64 * pair.1
}

#[inline(never)]
pub fn punch(holes: u32, ticket: Wide) -> i64 {
    let holes = std::convert::identity(holes as i64);
    holes + ticket.price + ticket.rest[1]
}

pub struct Wide {
    pub price: i64,
    pub rest: [i64; 3],
}

fn main() {
    let one = std::env::args().count() as i32;
    let ticket = Ticket { seat: 4 + one as u8, price: -600, span: (7, -8) };
    println!("{}", admit(&ticket, &[10, 20, 30], (-one, 2)));
    println!("{}", punch(2 + one as u32, Wide { price: -600, rest: [0; 3] }));
}
