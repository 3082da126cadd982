//! Which signatures are valid, by a table and by Clang.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use tachylite_root_signature::*;

struct Row {
    version: Version,
    clang_accepts: bool,
    text: String,
    error_column: Option<usize>,
}

fn table() -> Vec<Row> {
    let lines = include_str!("signatures.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let rows = lines.map(|line| {
        let mut fields = line.splitn(3, ' ');
        let [version, verdict, text] = [(); 3].map(|()| fields.next().unwrap_or_default());
        let error_column = text.find('^').map(|index| index + 1);
        assert_eq!(verdict == "valid", error_column.is_none(), "{line}");
        Row {
            version: version.parse().unwrap(),
            clang_accepts: verdict != "invalid",
            text: text.replace('^', ""),
            error_column,
        }
    });
    rows.collect()
}

/// Each combination of volatility flags in each place and version, with whether Direct3D 12 allows it.
fn flag_combinations() -> Vec<(Version, String, bool)> {
    let in_resource_range = [0, 1, 2, 3, 4, 5, 8, 0x10000, 0x10002, 0x10004, 0x10008];
    let places: [(&str, u32, &[u32]); 3] = [
        ("UAV(u0, flags = ?)", 2, &[0, 2, 4, 8]),
        ("DescriptorTable(CBV(b0, flags = ?))", 3, &in_resource_range),
        ("DescriptorTable(Sampler(s0, flags = ?))", 1, &[0, 1, 0x10000]),
    ];
    let mut combinations = Vec::new();
    for bits in (0..16).chain(0x10000..0x10010) {
        let names: Vec<_> = Volatility::from_bits(bits).unwrap().iter_names().map(|(name, _)| name).collect();
        let flags = if bits == 0 { "0".into() } else { names.join("|") };
        for (place, in_1_0, later) in places {
            combinations.push((Version::V1_0, place.replace('?', &flags), bits == in_1_0));
            combinations.push((Version::V1_1, place.replace('?', &flags), later.contains(&bits)));
        }
    }
    combinations
}

#[test]
fn the_table_holds_and_errors_point_at_the_cause() {
    for Row { version, text, error_column, .. } in table() {
        let error = RootSignature::parse(&text, version).err();
        assert_eq!(error.as_ref().map(|error| error.position.column), error_column, "{text}\n{error:?}");
    }
}

#[test]
fn only_consistent_flags_are_valid() {
    for (version, text, valid) in flag_combinations() {
        assert_eq!(RootSignature::parse(&text, version).is_ok(), valid, "{version} {text}");
    }
}

#[test]
fn errors_show_their_line_in_pasted_string_literals() {
    let text = "\"CBV(b0), \" \\\r\n\t\"SRV(t0), CBV(b0)\"\r\n";
    let error = RootSignature::parse(text, Version::V1_1).unwrap_err();
    let expected = "2:12: b0 of space 0 is already bound at 1:2\n\t\"SRV(t0), CBV(b0)\"\n\t          ^";
    assert_eq!(error.annotate(text), expected);
}

/// Not in the table, because Clang 23 hangs on it.
#[test]
fn a_stray_character_is_an_error() {
    let error = RootSignature::parse("CBV(b0; space = 1)", Version::V1_1).unwrap_err();
    assert_eq!(error.to_string(), "1:7: expected `,` or `)`, found `;`");
}

#[test]
fn damaged_signatures_give_an_error_or_print_back_to_the_same_layout() {
    let rows = table();
    let layout = |signature: &RootSignature| signature.layout(SlotSizes { resource: 32, sampler: 16 }).ok();
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| &rows[random.usize(..rows.len())]);
        let mut text: Vec<_> = format!("{},{}", a.text, b.text).chars().collect();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..text.len());
            text[at] = random.choice("(),=|\n 0149-.ebtus\u{e9}".chars().collect::<Vec<_>>()).unwrap();
        }
        let text = String::from_iter(text);
        match RootSignature::parse(&text, a.version) {
            Ok(signature) => {
                let again = RootSignature::parse(&signature.to_string(), a.version).unwrap();
                assert_eq!((again.to_string(), layout(&again)), (signature.to_string(), layout(&signature)), "{text}");
                valid += 1;
            }
            Err(error) => assert!(error.annotate(&text).ends_with('^')),
        }
    }
    assert!(valid > 200, "only {valid} signatures were valid");
}

/// The elements that Clang makes of a signature, in no particular order, or `None` if it rejects it.
fn clang(version: Version, signature: &str) -> Option<Vec<String>> {
    let mut child = Command::new("clang-23")
        .args("-cc1 -triple dxil-pc-shadermodel6.6-compute -x hlsl -hlsl-entry main".split(' '))
        .arg(format!("-fdx-rootsignature-version=rootsig_{}", version.to_string().replace('.', "_")))
        .args(["-emit-llvm", "-disable-llvm-passes", "-o", "-", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("clang-23 should be on PATH");
    let shader =
        format!("[RootSignature(\"{}\")] [numthreads(1, 1, 1)] void main() {{}}", signature.replace('\n', " "));
    child.stdin.take().unwrap().write_all(shader.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    // Metadata such as `!2 = !{!"DescriptorTable", i32 0, !3}`, less the references to other nodes.
    let module = String::from_utf8(output.stdout).unwrap();
    let nodes = module.lines().filter_map(|line| line.split_once(" = !{!\"")?.1.split(", !").next());
    let mut nodes: Vec<_> = nodes.filter(|&node| node != "RootFlags\", i32 0}").map(String::from).collect();
    nodes.sort();
    output.status.success().then_some(nodes)
}

#[test]
#[ignore = "needs clang-23"]
fn clang_agrees_on_the_table_and_on_the_defaults_that_we_print() {
    for Row { version, clang_accepts, text, .. } in table() {
        let elements = clang(version, &text);
        assert_eq!(elements.is_some(), clang_accepts, "{text}");
        if let Ok(signature) = RootSignature::parse(&text, version) {
            let count = signature.parameters().len() + signature.static_samplers().len();
            assert!(elements.as_ref().unwrap().len() >= count, "{text}");
            assert_eq!(clang(version, &signature.to_string()), elements, "{text}");
        }
    }
}

#[test]
#[ignore = "needs clang-23"]
fn clang_agrees_on_flags() {
    for (version, text, valid) in flag_combinations() {
        assert_eq!(clang(version, &text).is_some(), valid, "{version} {text}");
    }
}

#[test]
#[ignore = "needs clang-23"]
fn clang_knows_each_of_our_sampler_keywords() {
    let filters =
        Reduction::VALUES.iter().flat_map(|a| Interpolation::VALUES.iter().map(move |b| format!("filter = {a}{b}")));
    let arguments = filters
        .chain(AddressMode::VALUES.iter().map(|value| format!("addressW = {value}")))
        .chain(Comparison::VALUES.iter().map(|value| format!("comparisonFunc = {value}")))
        .chain(BorderColor::VALUES.iter().map(|value| format!("borderColor = {value}")))
        .chain(Visibility::VALUES.iter().map(|value| format!("visibility = {value}")));
    let text: String = arguments.enumerate().map(|(n, argument)| format!("StaticSampler(s{n}, {argument}),")).collect();
    let printed = RootSignature::parse(&text, Version::V1_2).unwrap().to_string();
    assert_eq!(clang(Version::V1_2, &printed).unwrap(), clang(Version::V1_2, &text).unwrap());
}
