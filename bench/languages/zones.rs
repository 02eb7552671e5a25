//! Prints the nanoseconds of a zone, in the shape of workload/loop.h: zones_rust BURSTS.

use std::time::{Duration, Instant};

const CALLS: u32 = 1000;
const ZONES_PER_CALL: u32 = 10;

#[inline(never)]
fn inner() {
    let _zone = lapse::zone!("inner");
}

#[inline(never)]
fn outer() {
    let _zone = lapse::zone!("outer");
    (1..ZONES_PER_CALL).for_each(|_| inner());
}

fn burst() -> Duration {
    std::thread::sleep(Duration::from_millis(5));
    let start = Instant::now();
    (0..CALLS).for_each(|_| outer());
    start.elapsed()
}

fn main() {
    let count = std::env::args().nth(1).and_then(|word| word.parse().ok());
    let mut times: Vec<_> = (0..count.unwrap_or(1)).map(|_| burst()).collect();
    times.sort();
    let median_ns = times[times.len() / 2].as_secs_f64() * 1e9;
    println!("{}", median_ns / f64::from(CALLS * ZONES_PER_CALL));
}
