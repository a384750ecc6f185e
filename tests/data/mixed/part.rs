#![no_std]
#[no_mangle] pub extern "C" fn part_pick(n: i32) -> i32 { if n > 2 { 10 } else { 20 } }
#[no_mangle] pub extern "C" fn part_both(a: i32, b: i32) -> i32 { ((a > 1 && b > 2) || a == 0) as i32 }
#[no_mangle] pub extern "C" fn part_idle(n: i32) -> i32 { n }
