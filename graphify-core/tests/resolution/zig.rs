//! Zig.

use crate::check;

#[test]
fn a_guess_counts_the_receiver_as_an_argument() {
    check(
        "
--- a.zig
const Pool = struct {
    size: u8,
    fn take(_: *Pool, _: u8) void {}
};
fn run(pool: anytype) void {
    pool.take(1); ==> ?Pool.take
    pool.take();
}
",
    );
}
