pub fn sign(n: i32) -> i32 {
    if n < 0 {
        -1
    } else {
        1
    }
}

pub fn never_called() -> i32 {
    0
}

#[cfg(test)]
mod tests {
    extern "C" {
        fn halve(n: i32) -> i32;
    }

    #[test]
    fn calls_c() {
        let signs: i32 = (-2..5).map(|n| super::sign(unsafe { halve(n) })).sum();
        assert_eq!(signs, 3);
    }

    #[test]
    fn runs_a_helper() {
        if let Ok(helper) = std::env::var("HELPER") {
            assert!(std::process::Command::new(helper).status().unwrap().success());
        }
    }
}
