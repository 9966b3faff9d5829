//! Changing bytes mostly breaks the syntax. This changes numbers too, and so reaches the engine.

const EXTREMES: [&str; 14] = [
    "0",
    "1",
    "2",
    "0.5",
    "100",
    "1e-300",
    "1e-9",
    "0.001",
    "1e6",
    "1e12",
    "1e300",
    "-1",
    "4294967296",
    "9223372036854775807",
];

/// For `fuzz_mutator!`: two times in three, one number becomes an extreme or a multiple of itself.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let seed = seed as usize;
    let changed = (!seed.is_multiple_of(3)).then(|| with_another_number(&data[..size], seed / 3));
    match changed.flatten().filter(|changed| changed.len() <= most) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

fn with_another_number(text: &[u8], seed: usize) -> Option<Vec<u8>> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let starts: Vec<usize> = (1..text.len())
        .filter(|&at| text[at].is_ascii_digit() && b" ,;:[=\t\n".contains(&text[at - 1]))
        .collect();
    let (choice, start) = (seed % 28, *starts.get(seed / 28 % starts.len().max(1))?);
    let end = start + text[start..].iter().take_while(|byte| is_numeric(byte)).count();
    let old: f64 = str::from_utf8(&text[start..end]).ok()?.parse().ok()?;
    let scaled = || (old * 1.15_f64.powi(choice as i32 - 21)).to_string();
    let new = EXTREMES.get(choice).map_or_else(scaled, |&extreme| extreme.to_owned());
    Some([&text[..start], new.as_bytes(), &text[end..]].concat())
}
