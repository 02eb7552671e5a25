//! Uses all of the crate, on the manual clock, beside the C of engine.c.
#![deny(warnings)]

use std::time::Duration;

#[link(name = "engine")]
extern "C" {
    fn advance(ns: i64);
    fn step_engine(call_back: extern "C" fn());
}

fn pass(ns: i64) {
    unsafe { advance(ns) }
}

extern "C" fn think() {
    let zone = lapse::zone!();
    zone.text("héllo");
    zone.rename("renamed");
    zone.value(-7);
    pass(3);
}

fn counted(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

fn main() {
    let mut evaluated = 0;
    for frame in 0..2_usize {
        {
            let _zone = lapse::zone!("update", color = 0xff8000);
            unsafe { step_engine(think) };
            let _slow = lapse::zone!("slow", if_slower = Duration::from_nanos(10));
            pass(9 + frame as i64);
        }
        lapse::plot!("evaluated", counted(&mut evaluated));
        lapse::message!("frame {frame} of {}", counted(&mut evaluated));
        lapse::frame!();
        lapse::frame!("audio");
    }

    let span = lapse::span!("load");
    let worker = std::thread::Builder::new().name("worker".into());
    let unwound = worker.spawn(move || {
        let _span = span;
        let _zone = lapse::zone!("pan\0ics");
        pass(5);
        std::panic::resume_unwind(Box::new(()));
    });
    assert!(unwound.unwrap().join().is_err());

    lapse::suspend();
    drop(lapse::zone!("suspended"));
    lapse::message!("{}", counted(&mut evaluated));
    lapse::resume();
    println!("{evaluated} {}", std::mem::size_of::<lapse::Zone>());
}
