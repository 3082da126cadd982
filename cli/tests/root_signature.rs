//! `tachylite root-signature` as a user runs it.

use std::process::Command;

/// What it printed, or else its complaint.
fn run(arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_tachylite")).arg("root-signature").args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn it_prints_the_defaults_of_the_version() {
    let expected = "RootFlags(0),\nCBV(b1, space = 0, flags = DATA_VOLATILE, visibility = SHADER_VISIBILITY_ALL)\n";
    assert_eq!(run(&["--rules", "1.0", "cbv(b1)"]).unwrap(), expected);
}

#[test]
fn it_prints_the_layout_by_stage() {
    let signature = "RootConstants(b0, num32BitConstants = 3), UAV(u0),
        DescriptorTable(CBV(b1, numDescriptors = 2), SRV(t0, numDescriptors = unbounded),
                        visibility = SHADER_VISIBILITY_PIXEL)";
    let expected = "\
push data: 24 bytes
  parameter 0: bytes 8..20
  parameter 1: bytes 0..8
  parameter 2: bytes 20..24
compute, vertex, hull, domain, geometry, amplification, mesh:
  b0, space 0: PUSH_DATA, push offset 8
  u0, space 0: PUSH_ADDRESS, push offset 0
pixel:
  b0, space 0: PUSH_DATA, push offset 8
  u0, space 0: PUSH_ADDRESS, push offset 0
  b1-b2, space 0: HEAP_WITH_PUSH_INDEX, push offset 20, heap offset 0, stride 32
  t0 and up, space 0: HEAP_WITH_PUSH_INDEX, push offset 20, heap offset 64, stride 32
";
    assert_eq!(run(&["--layout", "--resource-slot", "32", signature]).unwrap(), expected);
}

#[test]
fn errors_name_their_cause() {
    let error = run(&["CBV(t0)"]).unwrap_err();
    assert!(error.contains("1:5: expected a register such as b0, found `t0`\nCBV(t0)\n    ^"), "{error}");
    assert!(run(&["--file", "absent.txt"]).unwrap_err().contains("cannot read absent.txt"));
    assert!(run(&["--rules", "2.0", "CBV(b0)"]).unwrap_err().contains("1.0, 1.1 and 1.2"));
}
