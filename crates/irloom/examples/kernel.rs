//! Generates a GPU kernel that evaluates a polynomial at each element of an array, as a loadable code object:
//!
//! ```sh
//! cargo run --example kernel gfx1100 polynomial.hsaco 0.5 -3 1.25    # 0.5x² − 3x + 1.25
//! ```
//!
//! It takes gfx9 and later, and is launched with workgroups of 64 and one work-item for each element.

use irloom::amdgpu::{Functions, OperandValue, Options, Target};
use std::error::Error;
use std::fmt::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [processor, output, coefficients @ ..] = &arguments[..] else {
        eprintln!("usage: kernel GPU OUTPUT COEFFICIENT…");
        return ExitCode::from(2);
    };
    let run = || -> Result<(), Box<dyn Error>> {
        let coefficients = coefficients.iter().map(|text| text.parse()).collect::<Result<Vec<f32>, _>>()?;
        let file = irloom::File::from_bytes("polynomial.s", source(&Target::new(processor)?, &coefficients)?)?;
        let object = file.amdgpu_with(&Options { processor: Some(processor), ..Options::default() })?;
        let mut loadable = Vec::new();
        object.link()?.write(&mut loadable)?;
        irloom::save(output, |out| out.write_all(&loadable))?;

        // A coefficient such as 0.5 fits inside its instruction. Decoding shows which did not.
        let code = Functions::new(&object, None).decode("polynomial").ok_or("the kernel has no code")?;
        let operands = code.iter().flat_map(|instruction| &instruction.operands);
        let literals = operands.filter(|operand| matches!(operand.value, OperandValue::Literal(_))).count();
        println!("{} instructions, {literals} literals", code.len());
        Ok(())
    };
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn source(target: &Target, coefficients: &[f32]) -> Result<String, std::fmt::Error> {
    let [major, minor, step] = target.version();
    let (wave, word) = (target.wave_size(), if major >= 11 { "b32" } else { "dword" });
    let pair = if major >= 11 { "b64" } else { "dwordx2" };
    // gfx12 passes the workgroup's number in a trap register, and has a counter for each kind of access.
    let (group, wait) =
        if major >= 12 { ("ttmp9", "s_wait_kmcnt 0\n  s_wait_loadcnt 0") } else { ("s2", "s_waitcnt 0") };
    let accumulators = if major == 9 && (minor >= 4 || step == 10) { ".amdhsa_accum_offset 4" } else { "" };

    // Horner's rule, unrolled.
    let first = coefficients.first().map_or(0, |first| first.to_bits());
    let mut steps = String::new();
    for bits in coefficients.iter().skip(1).map(|coefficient| coefficient.to_bits()) {
        writeln!(steps, "  v_mul_f32 v2, v2, v1\n  v_add_f32 v2, {bits:#x}, v2")?;
    }
    Ok(format!(
        "\
.text
.globl polynomial
.p2align 8
.type polynomial, @function
polynomial:
  s_load_{pair} s[4:5], s[0:1], 0
  v_lshl_add_u32 v0, {group}, 6, v0
  v_lshlrev_b32 v0, 2, v0
  v_mov_b32 v2, {first:#x}
  {wait}
  global_load_{word} v1, v0, s[4:5]
  {wait}
{steps}  global_store_{word} v0, v2, s[4:5]
  s_endpgm
.size polynomial, . - polynomial

.rodata
.p2align 6
.amdhsa_kernel polynomial
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 3
  .amdhsa_next_free_sgpr 6
  {accumulators}
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: polynomial
    .symbol: polynomial.kd
    .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: {wave}
    .sgpr_count: 6
    .vgpr_count: 3
.end_amdgpu_metadata
"
    ))
}
