//! The instructions that the back end uses.

use super::opcode::{ByIsa, ByWidth, Conditional, Form, Opcode};
use iced_x86::Code;

macro_rules! opcode {
    ($code:ident, $form:expr) => {
        Opcode::new(Code::$code, stringify!($code), $form)
    };
}

macro_rules! opcodes {
    (Opcode, $form:ident; $($name:ident = $code:ident;)*) => {
        $(pub static $name: Opcode = opcode!($code, Form::$form);)*
    };
    ($pair:ident, $form:ident; $($name:ident = $first:ident | $second:ident;)*) => {
        $(pub static $name: $pair = $pair([opcode!($first, Form::$form), opcode!($second, Form::$form)]);)*
    };
}

macro_rules! fused {
    ($($name:ident = $([$first:ident $($other:ident)*])|*;)*) => {$(
        pub static $name: ByIsa = ByIsa([$(opcode!($first, Form::Fused(&[
            opcode!($first, Form::Tied), $(opcode!($other, Form::Tied)),*
        ]))),*]);
    )*};
}

macro_rules! conditionals {
    ($($short:ident $near:ident $set:ident $narrow:ident $wide:ident;)*) => {
        /// In the order of [`super::opcode::Condition`].
        pub static CONDITIONALS: [Conditional; 10] = [$(Conditional {
            short_jump: Code::$short,
            near_jump: Code::$near,
            set: opcode!($set, Form::Plain),
            select: ByWidth([opcode!($narrow, Form::Tied), opcode!($wide, Form::Tied)]),
        }),*];
    };
}

// Vectors.
opcodes! { ByIsa, Commutative;
    VADDPS = VEX_Vaddps_ymm_ymm_ymmm256 | EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er;
    VADDPD = VEX_Vaddpd_ymm_ymm_ymmm256 | EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er;
    VMULPS = VEX_Vmulps_ymm_ymm_ymmm256 | EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er;
    VMULPD = VEX_Vmulpd_ymm_ymm_ymmm256 | EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er;
    VANDPS = VEX_Vandps_ymm_ymm_ymmm256 | EVEX_Vandps_zmm_k1z_zmm_zmmm512b32;
    VXORPS = VEX_Vxorps_ymm_ymm_ymmm256 | EVEX_Vxorps_zmm_k1z_zmm_zmmm512b32;
    VPADDD = VEX_Vpaddd_ymm_ymm_ymmm256 | EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32;
    VPADDQ = VEX_Vpaddq_ymm_ymm_ymmm256 | EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64;
    VPAND = VEX_Vpand_ymm_ymm_ymmm256 | EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32;
    VPOR = VEX_Vpor_ymm_ymm_ymmm256 | EVEX_Vpord_zmm_k1z_zmm_zmmm512b32;
    VPXOR = VEX_Vpxor_ymm_ymm_ymmm256 | EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32;
    VPMULLW = VEX_Vpmullw_ymm_ymm_ymmm256 | EVEX_Vpmullw_zmm_k1z_zmm_zmmm512;
    VPMULHUW = VEX_Vpmulhuw_ymm_ymm_ymmm256 | EVEX_Vpmulhuw_zmm_k1z_zmm_zmmm512;
    VPMADDWD = VEX_Vpmaddwd_ymm_ymm_ymmm256 | EVEX_Vpmaddwd_zmm_k1z_zmm_zmmm512;
    VPMULLD = VEX_Vpmulld_ymm_ymm_ymmm256 | EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32;
    VPMULDQ = VEX_Vpmuldq_ymm_ymm_ymmm256 | EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64;
    VPMULUDQ = VEX_Vpmuludq_ymm_ymm_ymmm256 | EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64;
    VPMINSD = VEX_Vpminsd_ymm_ymm_ymmm256 | EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32;
    VPMINUD = VEX_Vpminud_ymm_ymm_ymmm256 | EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32;
    VPMAXSD = VEX_Vpmaxsd_ymm_ymm_ymmm256 | EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32;
    VPMAXUD = VEX_Vpmaxud_ymm_ymm_ymmm256 | EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32;
    MASK_AND = VEX_Vandps_ymm_ymm_ymmm256 | VEX_Kandw_kr_kr_kr;
    MASK_OR = VEX_Vorps_ymm_ymm_ymmm256 | VEX_Korw_kr_kr_kr;
    MASK_XOR = VEX_Vxorps_ymm_ymm_ymmm256 | VEX_Kxorw_kr_kr_kr;
}

opcodes! { ByIsa, Plain;
    VSUBPS = VEX_Vsubps_ymm_ymm_ymmm256 | EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er;
    VSUBPD = VEX_Vsubpd_ymm_ymm_ymmm256 | EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er;
    VDIVPS = VEX_Vdivps_ymm_ymm_ymmm256 | EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er;
    VDIVPD = VEX_Vdivpd_ymm_ymm_ymmm256 | EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er;
    VMINPS = VEX_Vminps_ymm_ymm_ymmm256 | EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae;
    VMINPD = VEX_Vminpd_ymm_ymm_ymmm256 | EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae;
    VMAXPS = VEX_Vmaxps_ymm_ymm_ymmm256 | EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae;
    VMAXPD = VEX_Vmaxpd_ymm_ymm_ymmm256 | EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae;
    VSQRTPS = VEX_Vsqrtps_ymm_ymmm256 | EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er;
    VSQRTPD = VEX_Vsqrtpd_ymm_ymmm256 | EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er;
    VROUNDPS = VEX_Vroundps_ymm_ymmm256_imm8 | EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae;
    VROUNDPD = VEX_Vroundpd_ymm_ymmm256_imm8 | EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae;
    VCMPPS = VEX_Vcmpps_ymm_ymm_ymmm256_imm8 | EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae;
    VCMPPD = VEX_Vcmppd_ymm_ymm_ymmm256_imm8 | EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae;
    VANDNPS = VEX_Vandnps_ymm_ymm_ymmm256 | EVEX_Vandnps_zmm_k1z_zmm_zmmm512b32;
    VPANDN = VEX_Vpandn_ymm_ymm_ymmm256 | EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32;
    VPSUBD = VEX_Vpsubd_ymm_ymm_ymmm256 | EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32;
    VPSUBQ = VEX_Vpsubq_ymm_ymm_ymmm256 | EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64;
    VPSUBUSW = VEX_Vpsubusw_ymm_ymm_ymmm256 | EVEX_Vpsubusw_zmm_k1z_zmm_zmmm512;
    VPMADDUBSW = VEX_Vpmaddubsw_ymm_ymm_ymmm256 | EVEX_Vpmaddubsw_zmm_k1z_zmm_zmmm512;
    VPSLLVD = VEX_Vpsllvd_ymm_ymm_ymmm256 | EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32;
    VPSLLVQ = VEX_Vpsllvq_ymm_ymm_ymmm256 | EVEX_Vpsllvq_zmm_k1z_zmm_zmmm512b64;
    VPSRLVD = VEX_Vpsrlvd_ymm_ymm_ymmm256 | EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32;
    VPSRLVQ = VEX_Vpsrlvq_ymm_ymm_ymmm256 | EVEX_Vpsrlvq_zmm_k1z_zmm_zmmm512b64;
    VPSRAVD = VEX_Vpsravd_ymm_ymm_ymmm256 | EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32;
    VPSLLD_IMM = VEX_Vpslld_ymm_ymm_imm8 | EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8;
    VPSLLQ_IMM = VEX_Vpsllq_ymm_ymm_imm8 | EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8;
    VPSRLD_IMM = VEX_Vpsrld_ymm_ymm_imm8 | EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8;
    VPSRLQ_IMM = VEX_Vpsrlq_ymm_ymm_imm8 | EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8;
    VPSRAD_IMM = VEX_Vpsrad_ymm_ymm_imm8 | EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8;
    MASK_ANDN = VEX_Vandnps_ymm_ymm_ymmm256 | VEX_Kandnw_kr_kr_kr;
    VXORPS_128 = VEX_Vxorps_xmm_xmm_xmmm128 | EVEX_Vxorps_xmm_k1z_xmm_xmmm128b32;
}

// Conversions.
opcodes! { ByIsa, Plain;
    VCVTDQ2PS = VEX_Vcvtdq2ps_ymm_ymmm256 | EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er;
    VCVTPS2DQ = VEX_Vcvtps2dq_ymm_ymmm256 | EVEX_Vcvtps2dq_zmm_k1z_zmmm512b32_er;
    VCVTTPS2DQ = VEX_Vcvttps2dq_ymm_ymmm256 | EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae;
    VCVTDQ2PD = VEX_Vcvtdq2pd_ymm_xmmm128 | EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er;
    VCVTTPD2DQ = VEX_Vcvttpd2dq_xmm_ymmm256 | EVEX_Vcvttpd2dq_ymm_k1z_zmmm512b64_sae;
    VCVTPS2PD = VEX_Vcvtps2pd_ymm_xmmm128 | EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae;
    VCVTPD2PS = VEX_Vcvtpd2ps_xmm_ymmm256 | EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er;
    VCVTPH2PS = VEX_Vcvtph2ps_ymm_xmmm128 | EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae;
    VPMOVZXBD = VEX_Vpmovzxbd_ymm_xmmm64 | EVEX_Vpmovzxbd_zmm_k1z_xmmm128;
    VPMOVZXWD = VEX_Vpmovzxwd_ymm_xmmm128 | EVEX_Vpmovzxwd_zmm_k1z_ymmm256;
    VPMOVZXDQ = VEX_Vpmovzxdq_ymm_xmmm128 | EVEX_Vpmovzxdq_zmm_k1z_ymmm256;
    VPMOVSXDQ = VEX_Vpmovsxdq_ymm_xmmm128 | EVEX_Vpmovsxdq_zmm_k1z_ymmm256;
    VCVTPS2PH = VEX_Vcvtps2ph_xmmm128_ymm_imm8 | EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae;
    VPMOVZXBD_128 = VEX_Vpmovzxbd_xmm_xmmm32 | EVEX_Vpmovzxbd_xmm_k1z_xmmm32;
    VPMOVZXWD_128 = VEX_Vpmovzxwd_xmm_xmmm64 | EVEX_Vpmovzxwd_xmm_k1z_xmmm64;
}

// Moves and shuffles.
opcodes! { ByIsa, Plain;
    VMOVUPS = VEX_Vmovups_ymm_ymmm256 | EVEX_Vmovups_zmm_k1z_zmmm512;
    VPBROADCASTD = VEX_Vpbroadcastd_ymm_xmmm32 | EVEX_Vpbroadcastd_zmm_k1z_xmmm32;
    VPBROADCASTQ = VEX_Vpbroadcastq_ymm_xmmm64 | EVEX_Vpbroadcastq_zmm_k1z_xmmm64;
    VSHUFPS = VEX_Vshufps_ymm_ymm_ymmm256_imm8 | EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8;
    VUNPCKLPS = VEX_Vunpcklps_ymm_ymm_ymmm256 | EVEX_Vunpcklps_zmm_k1z_zmm_zmmm512b32;
    VUNPCKHPS = VEX_Vunpckhps_ymm_ymm_ymmm256 | EVEX_Vunpckhps_zmm_k1z_zmm_zmmm512b32;
    VPSHUFB = VEX_Vpshufb_ymm_ymm_ymmm256 | EVEX_Vpshufb_zmm_k1z_zmm_zmmm512;
    VPERMPS = VEX_Vpermps_ymm_ymm_ymmm256 | EVEX_Vpermps_zmm_k1z_zmm_zmmm512b32;
    VBROADCASTSS = VEX_Vbroadcastss_ymm_m32 | EVEX_Vbroadcastss_zmm_k1z_xmmm32;
    VPSHUFD = VEX_Vpshufd_ymm_ymmm256_imm8 | EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8;
    VMOVUPS_HALF = VEX_Vmovups_xmm_xmmm128 | EVEX_Vmovups_ymm_k1z_ymmm256;
    VMOVUPS_128 = VEX_Vmovups_xmm_xmmm128 | EVEX_Vmovups_xmm_k1z_xmmm128;
    VMOVUPS_STORE = VEX_Vmovups_ymmm256_ymm | EVEX_Vmovups_zmmm512_k1z_zmm;
    VMOVUPS_STORE_128 = VEX_Vmovups_xmmm128_xmm | EVEX_Vmovups_xmmm128_k1z_xmm;
    VINSERT_BLOCK = VEX_Vinsertf128_ymm_ymm_xmmm128_imm8 | EVEX_Vinsertf32x4_zmm_k1z_zmm_xmmm128_imm8;
    VINSERT_HALF = VEX_Vinsertf128_ymm_ymm_xmmm128_imm8 | EVEX_Vinsertf64x4_zmm_k1z_zmm_ymmm256_imm8;
    VEXTRACT_BLOCK = VEX_Vextractf128_xmmm128_ymm_imm8 | EVEX_Vextractf32x4_xmmm128_k1z_zmm_imm8;
    VEXTRACT_HALF = VEX_Vextractf128_xmmm128_ymm_imm8 | EVEX_Vextractf64x4_ymmm256_k1z_zmm_imm8;
    VMOVD_IN = VEX_Vmovd_xmm_rm32 | EVEX_Vmovd_xmm_rm32;
    VMOVD_OUT = VEX_Vmovd_rm32_xmm | EVEX_Vmovd_rm32_xmm;
    VMOVQ_IN = VEX_Vmovq_xmm_rm64 | EVEX_Vmovq_xmm_rm64;
    VMOVQ_OUT = VEX_Vmovq_rm64_xmm | EVEX_Vmovq_rm64_xmm;
    VMOVHPS = VEX_Vmovhps_xmm_xmm_m64 | EVEX_Vmovhps_xmm_xmm_m64;
    VPINSRB = VEX_Vpinsrb_xmm_xmm_r32m8_imm8 | EVEX_Vpinsrb_xmm_xmm_r32m8_imm8;
    VPINSRW = VEX_Vpinsrw_xmm_xmm_r32m16_imm8 | EVEX_Vpinsrw_xmm_xmm_r32m16_imm8;
    VPINSRD = VEX_Vpinsrd_xmm_xmm_rm32_imm8 | EVEX_Vpinsrd_xmm_xmm_rm32_imm8;
}

// Only for AVX2.
opcodes! { Opcode, Commutative;
    VPCMPEQD = VEX_Vpcmpeqd_ymm_ymm_ymmm256;
    VPCMPEQQ = VEX_Vpcmpeqq_ymm_ymm_ymmm256;
}

opcodes! { Opcode, Plain;
    VPCMPGTD = VEX_Vpcmpgtd_ymm_ymm_ymmm256;
    VPCMPGTQ = VEX_Vpcmpgtq_ymm_ymm_ymmm256;
    VBLENDPS = VEX_Vblendps_ymm_ymm_ymmm256_imm8;
    VBLENDVPS = VEX_Vblendvps_ymm_ymm_ymmm256_ymm;
    VPERMQ = VEX_Vpermq_ymm_ymmm256_imm8;
    VTESTPS = VEX_Vtestps_ymm_ymmm256;
    VMOVMSKPS = VEX_Vmovmskps_r32_ymm;
}

// Only for AVX-512.
opcodes! { Opcode, Commutative;
    VPMULLQ = EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64;
    VPMINSQ = EVEX_Vpminsq_zmm_k1z_zmm_zmmm512b64;
    VPMINUQ = EVEX_Vpminuq_zmm_k1z_zmm_zmmm512b64;
    VPMAXSQ = EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64;
    VPMAXUQ = EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64;
}

opcodes! { Opcode, Tied;
    VPERMT2D = EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32;

}

opcodes! { Opcode, Plain;
    VPCMPD = EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8;
    VPCMPQ = EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8;
    VPCMPUD = EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8;
    VPCMPUQ = EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8;
    VBLENDMPS = EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32;
    VBLENDMPD = EVEX_Vblendmpd_zmm_k1z_zmm_zmmm512b64;
    VPLZCNTD = EVEX_Vplzcntd_zmm_k1z_zmmm512b32;
    VCVTUDQ2PS = EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er;
    VCVTUDQ2PD = EVEX_Vcvtudq2pd_zmm_k1z_ymmm256b32_er;
    VCVTTPS2UDQ = EVEX_Vcvttps2udq_zmm_k1z_zmmm512b32_sae;
    VCVTTPD2UDQ = EVEX_Vcvttpd2udq_ymm_k1z_zmmm512b64_sae;
    VPMOVDW = EVEX_Vpmovdw_ymmm256_k1z_zmm;
    VPBROADCASTD_IN = EVEX_Vpbroadcastd_zmm_k1z_r32;
    VPBROADCASTQ_IN = EVEX_Vpbroadcastq_zmm_k1z_r64;
    KMOVW = VEX_Kmovw_kr_km16;
    KMOVW_STORE = VEX_Kmovw_m16_kr;
    KMOVW_IN = VEX_Kmovw_kr_r32;
    KMOVW_OUT = VEX_Kmovw_r32_kr;
    KNOTW = VEX_Knotw_kr_kr;

    KORTESTW = VEX_Kortestw_kr_kr;
    KSHIFTRW = VEX_Kshiftrw_kr_kr_imm8;
    KUNPCKBW = VEX_Kunpckbw_kr_kr_kr;
}

// Integer registers.
opcodes! { ByWidth, TiedCommutative;
    ADD = Add_r32_rm32 | Add_r64_rm64;
    IMUL = Imul_r32_rm32 | Imul_r64_rm64;
    AND = And_r32_rm32 | And_r64_rm64;
    OR = Or_r32_rm32 | Or_r64_rm64;
    XOR = Xor_r32_rm32 | Xor_r64_rm64;
}

opcodes! { ByWidth, Tied;
    SUB = Sub_r32_rm32 | Sub_r64_rm64;
    NOT = Not_rm32 | Not_rm64;
    NEG = Neg_rm32 | Neg_rm64;
    SUB_IMM = Sub_rm32_imm32 | Sub_rm64_imm32;
    AND_IMM = And_rm32_imm32 | And_rm64_imm32;
    OR_IMM = Or_rm32_imm32 | Or_rm64_imm32;
    XOR_IMM = Xor_rm32_imm32 | Xor_rm64_imm32;
    SHL_IMM = Shl_rm32_imm8 | Shl_rm64_imm8;
    SHR_IMM = Shr_rm32_imm8 | Shr_rm64_imm8;
    SAR_IMM = Sar_rm32_imm8 | Sar_rm64_imm8;
}

opcodes! { ByWidth, Plain;
    MOV = Mov_r32_rm32 | Mov_r64_rm64;
    CMP = Cmp_r32_rm32 | Cmp_r64_rm64;
    POPCNT = Popcnt_r32_rm32 | Popcnt_r64_rm64;
    LZCNT = Lzcnt_r32_rm32 | Lzcnt_r64_rm64;
    TZCNT = Tzcnt_r32_rm32 | Tzcnt_r64_rm64;
    SHLX = VEX_Shlx_r32_rm32_r32 | VEX_Shlx_r64_rm64_r64;
    SHRX = VEX_Shrx_r32_rm32_r32 | VEX_Shrx_r64_rm64_r64;
    SARX = VEX_Sarx_r32_rm32_r32 | VEX_Sarx_r64_rm64_r64;
    MOV_STORE = Mov_rm32_r32 | Mov_rm64_r64;
    LEA = Lea_r32_m | Lea_r64_m;
    CMP_IMM = Cmp_rm32_imm32 | Cmp_rm64_imm32;
    IMUL_IMM = Imul_r32_rm32_imm32 | Imul_r64_rm64_imm32;
    DIV = Div_rm32 | Div_rm64;
    IDIV = Idiv_rm32 | Idiv_rm64;
    EXTEND_RAX = Cdq | Cqo;
}

opcodes! { ByWidth, Locked;
    LOCK_XADD = Xadd_rm32_r32 | Xadd_rm64_r64;
    LOCK_CMPXCHG = Cmpxchg_rm32_r32 | Cmpxchg_rm64_r64;
}

opcodes! { Opcode, Plain;
    MOVSXD = Movsxd_r64_rm32;
    MOVZX_BYTE = Movzx_r32_rm8;
    MOVZX_WORD = Movzx_r32_rm16;
    MOV_STORE_BYTE = Mov_rm8_r8;
    MOV_STORE_WORD = Mov_rm16_r16;
    XOR_FIXED = Xor_r32_rm32;
    MFENCE = Mfence;
    PREFETCH = Prefetcht0_m8;
}

opcodes! { Opcode, Call;
    CALL = Call_rm64;
}

fused! {
    VFMADDPS = [VEX_Vfmadd132ps_ymm_ymm_ymmm256
        VEX_Vfmadd213ps_ymm_ymm_ymmm256
        VEX_Vfmadd231ps_ymm_ymm_ymmm256]
        | [EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er];
    VFMADDPD = [VEX_Vfmadd132pd_ymm_ymm_ymmm256
        VEX_Vfmadd213pd_ymm_ymm_ymmm256
        VEX_Vfmadd231pd_ymm_ymm_ymmm256]
        | [EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er];
    VFMSUBPS = [VEX_Vfmsub132ps_ymm_ymm_ymmm256
        VEX_Vfmsub213ps_ymm_ymm_ymmm256
        VEX_Vfmsub231ps_ymm_ymm_ymmm256]
        | [EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er];
    VFMSUBPD = [VEX_Vfmsub132pd_ymm_ymm_ymmm256
        VEX_Vfmsub213pd_ymm_ymm_ymmm256
        VEX_Vfmsub231pd_ymm_ymm_ymmm256]
        | [EVEX_Vfmsub132pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er];
    VFNMADDPS = [VEX_Vfnmadd132ps_ymm_ymm_ymmm256
        VEX_Vfnmadd213ps_ymm_ymm_ymmm256
        VEX_Vfnmadd231ps_ymm_ymm_ymmm256]
        | [EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er];
    VFNMADDPD = [VEX_Vfnmadd132pd_ymm_ymm_ymmm256
        VEX_Vfnmadd213pd_ymm_ymm_ymmm256
        VEX_Vfnmadd231pd_ymm_ymm_ymmm256]
        | [EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er];
    VFNMSUBPS = [VEX_Vfnmsub132ps_ymm_ymm_ymmm256
        VEX_Vfnmsub213ps_ymm_ymm_ymmm256
        VEX_Vfnmsub231ps_ymm_ymm_ymmm256]
        | [EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er
        EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er];
    VFNMSUBPD = [VEX_Vfnmsub132pd_ymm_ymm_ymmm256
        VEX_Vfnmsub213pd_ymm_ymm_ymmm256
        VEX_Vfnmsub231pd_ymm_ymm_ymmm256]
        | [EVEX_Vfnmsub132pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfnmsub213pd_zmm_k1z_zmm_zmmm512b64_er
        EVEX_Vfnmsub231pd_zmm_k1z_zmm_zmmm512b64_er];
}

conditionals! {
    Je_rel8_64 Je_rel32_64 Sete_rm8 Cmove_r32_rm32 Cmove_r64_rm64;
    Jne_rel8_64 Jne_rel32_64 Setne_rm8 Cmovne_r32_rm32 Cmovne_r64_rm64;
    Jb_rel8_64 Jb_rel32_64 Setb_rm8 Cmovb_r32_rm32 Cmovb_r64_rm64;
    Jae_rel8_64 Jae_rel32_64 Setae_rm8 Cmovae_r32_rm32 Cmovae_r64_rm64;
    Jbe_rel8_64 Jbe_rel32_64 Setbe_rm8 Cmovbe_r32_rm32 Cmovbe_r64_rm64;
    Ja_rel8_64 Ja_rel32_64 Seta_rm8 Cmova_r32_rm32 Cmova_r64_rm64;
    Jl_rel8_64 Jl_rel32_64 Setl_rm8 Cmovl_r32_rm32 Cmovl_r64_rm64;
    Jge_rel8_64 Jge_rel32_64 Setge_rm8 Cmovge_r32_rm32 Cmovge_r64_rm64;
    Jle_rel8_64 Jle_rel32_64 Setle_rm8 Cmovle_r32_rm32 Cmovle_r64_rm64;
    Jg_rel8_64 Jg_rel32_64 Setg_rm8 Cmovg_r32_rm32 Cmovg_r64_rm64;
}
