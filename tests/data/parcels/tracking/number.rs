/// A tracking number is six digits, and then the last digit of their sum.
pub fn parse(text: &str) -> Result<u32, &'static str> {
    if text.len() != 7 {
        return Err("not seven characters");
    }
    let (serial, check) = text.split_at(6);
    let sum: u32 = serial.chars().filter_map(|c| c.to_digit(10)).sum();
    if check != (sum % 10).to_string() {
        return Err("wrong check digit");
    }
    serial.parse().map_err(|_| "not a number")
}
