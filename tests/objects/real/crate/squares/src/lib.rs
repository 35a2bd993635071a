use proc_macro::TokenStream;

/// `squares!(3)` is `[0, 1, 4]`.
#[proc_macro]
pub fn squares(count: TokenStream) -> TokenStream {
    let count: u32 = count.to_string().parse().unwrap();
    // A panic must be able to unwind through the rewritten library.
    assert!(std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err());
    let values: Vec<u32> = (0..count).map(|i| i * i).collect();
    format!("{values:?}").parse().unwrap()
}
