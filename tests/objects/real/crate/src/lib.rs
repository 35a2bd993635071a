static mut SLOTS: [u32; 8] = squares::squares!(8);

/// Reads `extra` slots past the last one.
///
/// ```
/// assert_eq!(slots::read(0), 49);
/// ```
pub fn read(extra: usize) -> u32 {
    let last: usize = env!("LAST_SLOT").parse().unwrap();
    unsafe {
        let first = std::ptr::addr_of_mut!(SLOTS).cast::<u32>();
        first.write_volatile(0);
        first.add(last + extra).read_volatile()
    }
}

#[test]
fn reads_the_last_square() {
    assert_eq!(read(0), 49);
}
