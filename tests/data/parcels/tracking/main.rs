//! Checks the tracking numbers on the command line.
mod number;

fn main() {
    for word in std::env::args().skip(1) {
        match number::parse(&word) {
            Ok(serial) => println!("{word}: parcel {serial}"),
            Err(reason) => println!("{word}: {reason}"),
        }
    }
}
