use super::*;
use ash::vk::Format as F;

fn decoded(format: F, block: &[u8]) -> DecodedBlock {
    let mut texels = DecodedBlock::default();
    texels.decode(Format::known(format), block);
    texels
}

fn codes(format: F, block: &[u8]) -> Vec<u16> {
    bytemuck::cast_slice(&decoded(format, block).0).to_vec()
}

#[test]
fn any_bits_decode_within_the_block() {
    let mut random = fastrand::Rng::with_seed(1);
    for format in Format::all().iter().filter(|format| format.compression().is_some()) {
        let length = (format.block[0] * format.block[1] * format.decoded().bytes) as usize;
        let mut texels = DecodedBlock::default();
        for round in 0..2048 {
            // The low bits are the mode of ASTC and BC6H.
            let bits = random.u128(..) << 11 | round;
            texels.decode(format, &bits.to_le_bytes()[..format.bytes as usize]);
        }
        assert!(texels.bytes()[length..].iter().all(|&byte| byte == 0), "{format:?}");
    }
}

#[test]
fn etc2_agrees_with_another_decoder() {
    type Decoder = fn(&[u8], &mut [u32]);
    let peers: [(F, Decoder); 3] = [
        (F::ETC2_R8G8B8_UNORM_BLOCK, texture2ddecoder::decode_etc2_rgb_block),
        (F::ETC2_R8G8B8A1_UNORM_BLOCK, texture2ddecoder::decode_etc2_rgba1_block),
        (F::ETC2_R8G8B8A8_UNORM_BLOCK, texture2ddecoder::decode_etc2_rgba8_block),
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for (format, peer) in peers {
        for _ in 0..5000 {
            let block = &random.u128(..).to_le_bytes()[..Format::known(format).bytes as usize];
            let mut bgra = [0; 16];
            peer(block, &mut bgra);
            // The peer leaves a colour in the holes, which the specification makes black.
            let is_hole = |texel: u32| format == F::ETC2_R8G8B8A1_UNORM_BLOCK && texel & OPAQUE == 0;
            let expected = bgra.map(|texel| if is_hole(texel) { 0 } else { texel.swap_bytes().rotate_right(8) });
            assert_eq!(decoded(format, block).0[..16], expected, "{format:?} {block:x?}");
        }
    }
}

#[test]
fn eac_keeps_eleven_bits() {
    // The specification's example: 103 * 8 + 4 - 10 * 2 * 8 = 668. The texel below the first has index 7.
    let block = [103, 0x2d, 0x7c, 0, 0, 0, 0, 0];
    let unsigned = codes(F::EAC_R11_UNORM_BLOCK, &block);
    assert_eq!([unsigned[0], unsigned[4]], [21386, 972 << 5 | 972 >> 6]);
    // Without a multiplier the steps are single, and -128 means -127.
    let signed = codes(F::EAC_R11G11_SNORM_BLOCK, &[[0x80, 0x0d, 0x7c, 0, 0, 0, 0, 0], block].concat());
    assert_eq!([signed[0] as i16, signed[8] as i16, signed[1] as i16], [-32767, -(1007 << 5 | 31), 664 << 5 | 20]);
}

#[test]
fn bc_blocks_have_their_channels_in_place() {
    let red_then_hole = [0, 0, 0x00, 0xf8, 0b1101, 0, 0, 0];
    assert_eq!(decoded(F::BC1_RGBA_UNORM_BLOCK, &red_then_hole).0[..2], [0xff00_00ff, 0]);
    assert_eq!(decoded(F::BC1_RGB_UNORM_BLOCK, &red_then_hole).0[..2], [0xff00_00ff, OPAQUE]);
    let (ramp, flat) = ([255, 0, 2 << 3, 0, 0, 0, 0, 0], [0x80, 0x80, 0, 0, 0, 0, 0, 0]);
    assert_eq!(codes(F::BC5_UNORM_BLOCK, &[ramp, flat].concat())[..4], [65535, 0x8080, 56173, 0x8080]);
    assert_eq!(codes(F::BC4_SNORM_BLOCK, &flat)[15] as i16, -32767);
    // In mode 3 the first end point is ten bits of each channel, and all ones is the largest half.
    let red = (3u128 | 1023 << 5).to_le_bytes();
    assert_eq!(codes(F::BC6H_UFLOAT_BLOCK, &red)[60..64], [0x7bff, 0, 0, 0x3c00]);
}

#[test]
fn astc_has_constant_and_error_blocks() {
    let constant = (0x4444_3333_2222_1111_ffff_ffff_ffff_fdfc_u128).to_le_bytes();
    assert_eq!(decoded(F::ASTC_10X6_UNORM_BLOCK, &constant).0[..60], [0x4433_2211; 60]);
    assert_eq!(decoded(F::ASTC_12X12_SRGB_BLOCK, &[0; 16]).0, [0xffff_00ff; 144]);
}

#[test]
fn astc_agrees_with_another_decoder() {
    let mut random = fastrand::Rng::with_seed(3);
    for format in [F::ASTC_4X4_UNORM_BLOCK, F::ASTC_6X5_SRGB_BLOCK, F::ASTC_12X12_UNORM_BLOCK] {
        let [width, height] = Format::known(format).block.map(|size| size as usize);
        let mut compared = 0;
        for _ in 0..20_000 {
            let block = random.u128(..).to_le_bytes();
            let ours = &decoded(format, &block).0[..width * height];
            // The peer accepts HDR, and does not check for errors.
            if !ours.contains(&0xffff_00ff) {
                let mut bgra = [0; 144];
                texture2ddecoder::decode_astc_block(&block, width, height, &mut bgra);
                let theirs = bgra.iter().flat_map(|texel| texel.swap_bytes().rotate_right(8).to_le_bytes());
                let mut levels = ours.iter().flat_map(|texel| texel.to_le_bytes()).zip(theirs);
                assert!(levels.all(|(ours, theirs)| ours.abs_diff(theirs) <= 1), "{format:?} {block:x?}");
                compared += 1;
            }
        }
        assert!(compared > 300, "only {compared} blocks of {format:?} were valid");
    }
}
