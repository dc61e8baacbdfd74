#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irloom_fuzz::llvm_bitcode(bytes));

// Most changes are to a record. The others are libFuzzer's own, which try the bitstream and the containers.
libfuzzer_sys::fuzz_mutator!(|room: &mut [u8], length: usize, most: usize, seed: u32| {
    let mut dice = fastrand::Rng::with_seed(seed.into());
    let changed =
        (dice.u8(..4) > 0).then(|| irloom_fuzz::change_a_record(&room[..length], |bound| dice.usize(..bound)));
    match changed.flatten().filter(|changed| changed.len() <= most) {
        Some(changed) => {
            room[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(room, length, most),
    }
});
