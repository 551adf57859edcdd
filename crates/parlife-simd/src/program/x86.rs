//! Machine code for a list of gates, on AVX2 and AVX-512.
//!
//! The code is a function with a convention of its own, so that no word passes through memory:
//!
//! | Vector registers | Hold |
//! |---|---|
//! | 0 to 5 | The first six inputs, which may be overwritten. The outputs come back in 0 and 1 |
//! | 6 to 9, and with AVX-512 also 16 to 23 | Whatever the code likes |
//! | 10 to 15 | The other inputs, which are kept |
//!
//! It also changes `rax` and the flags. It uses no memory but its own stack.

use std::arch::asm;
use std::arch::x86_64::{__m256i, __m512i};

use iced_x86::{Code, Encoder, IcedError, Instruction as X86, MemoryOperand, Register};
use memmap2::{Mmap, MmapMut};

use super::gate::{GateList, Operation};
use super::registers::{self, Convention, Instruction};

const INPUTS: [usize; 12] = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15];

/// An instruction set, as far as gates need it.
pub(super) struct Dialect {
    first_register: Register,
    changeable: &'static [usize],
    and: Code,
    or: Code,
    xor: Code,
    /// It inverts its first source.
    and_not: Code,
    table: Option<Code>,
    load: Code,
    store: Code,
}

pub(super) const AVX2: Dialect = Dialect {
    first_register: Register::YMM0,
    changeable: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    and: Code::VEX_Vpand_ymm_ymm_ymmm256,
    or: Code::VEX_Vpor_ymm_ymm_ymmm256,
    xor: Code::VEX_Vpxor_ymm_ymm_ymmm256,
    and_not: Code::VEX_Vpandn_ymm_ymm_ymmm256,
    table: None,
    load: Code::VEX_Vmovdqa_ymm_ymmm256,
    store: Code::VEX_Vmovdqa_ymmm256_ymm,
};

pub(super) const AVX512: Dialect = Dialect {
    first_register: Register::ZMM0,
    changeable: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 18, 19, 20, 21, 22, 23],
    and: Code::EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64,
    or: Code::EVEX_Vporq_zmm_k1z_zmm_zmmm512b64,
    xor: Code::EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64,
    and_not: Code::EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64,
    table: Some(Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8),
    load: Code::EVEX_Vmovdqa64_zmm_k1z_zmmm512,
    store: Code::EVEX_Vmovdqa64_zmmm512_k1z_zmm,
};

/// The bytes from one slot to the next, to which they are aligned too.
const SLOT: i32 = 64;

impl Dialect {
    /// The code in executable memory. It is `None` if the system forbids such memory, or if the
    /// list does not suit this instruction set.
    pub(super) fn compile(&self, list: &GateList) -> Option<Mmap> {
        let convention = Convention {
            inputs: INPUTS.get(..list.inputs)?,
            changeable: self.changeable,
        };
        let bytes = self
            .assemble(&registers::allocate(list, &convention))
            .ok()?;
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        memory.make_exec().ok()
    }

    fn assemble(&self, body: &[Instruction]) -> Result<Vec<u8>, IcedError> {
        let is_store = |instruction: &&_| matches!(instruction, Instruction::Store { .. });
        let frame = SLOT * body.iter().filter(is_store).count() as i32;
        let (rax, rsp) = (Register::RAX, Register::RSP);
        let mut encoder = Encoder::new(64);
        let mut emit = |instruction: X86| encoder.encode(&instruction, 0);
        if frame > 0 {
            emit(X86::with2(Code::Mov_r64_rm64, rax, rsp)?)?;
            emit(X86::with2(Code::Sub_rm64_imm32, rsp, frame)?)?;
            emit(X86::with2(Code::And_rm64_imm8, rsp, -SLOT)?)?;
        }
        for instruction in body {
            emit(self.translate(instruction, frame)?)?;
        }
        if frame > 0 {
            emit(X86::with2(Code::Mov_r64_rm64, rsp, rax)?)?;
        }
        emit(X86::with(Code::Retnq))?;
        Ok(encoder.take_buffer())
    }

    fn translate(&self, instruction: &Instruction, frame: i32) -> Result<X86, IcedError> {
        let register = |number: usize| self.first_register + number as u32;
        // Slots fill from the top down, so a large frame cannot leap over the stack's guard page.
        let address = |slot: usize| {
            let offset = frame - SLOT * (slot as i32 + 1);
            MemoryOperand::with_base_displ(Register::RSP, offset.into())
        };
        match *instruction {
            Instruction::Compute {
                operation,
                target,
                sources,
            } => self.gate(operation, register(target), sources.map(register)),
            Instruction::Copy { target, source } => {
                X86::with2(self.load, register(target), register(source))
            }
            Instruction::Load { target, slot } => {
                X86::with2(self.load, register(target), address(slot))
            }
            Instruction::Store { slot, source } => {
                X86::with2(self.store, address(slot), register(source))
            }
        }
    }

    fn gate(
        &self,
        operation: Operation,
        target: Register,
        [a, b, c]: [Register; 3],
    ) -> Result<X86, IcedError> {
        match (operation, self.table) {
            (Operation::And, _) => X86::with3(self.and, target, a, b),
            (Operation::Or, _) => X86::with3(self.or, target, a, b),
            (Operation::Xor, _) => X86::with3(self.xor, target, a, b),
            (Operation::AndNot, _) => X86::with3(self.and_not, target, b, a),
            (Operation::Ones, None) => {
                X86::with3(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, target, target, target)
            }
            (Operation::Ones, Some(code)) => X86::with4(code, target, target, target, 0xFF),
            (Operation::Table(table), Some(code)) => {
                X86::with4(code, target, b, c, u32::from(table))
            }
            // The encoder refuses this.
            (Operation::Table(_), None) => Ok(X86::with(Code::INVALID)),
        }
    }
}

/// Calls generated code with the first six inputs, and with the further operands of `asm!` that follow.
macro_rules! call {
    ($code:ident, $inputs:ident, [$r0:tt $r1:tt $r2:tt $r3:tt $r4:tt $r5:tt], [$($scratch:tt)*], $($kept:tt)*) => {{
        let (first, second);
        asm!(
            "call {code}",
            code = in(reg) $code,
            inout($r0) $inputs[0] => first,
            inout($r1) $inputs[1] => second,
            inout($r2) $inputs[2] => _,
            inout($r3) $inputs[3] => _,
            inout($r4) $inputs[4] => _,
            inout($r5) $inputs[5] => _,
            $(out($scratch) _,)*
            $($kept)*,
            out("rax") _,
            options(pure, readonly),
        );
        [first, second]
    }};
}

/// Defines the function that calls code of one dialect. With ten inputs, it leaves the compiler
/// two more registers.
macro_rules! caller {
    ($name:ident, $feature:literal, $word:ty, $first_six:tt, $scratch:tt, [$r10:tt $r11:tt $r12:tt $r13:tt $r14:tt $r15:tt]) => {
        /// # Safety
        ///
        /// `code` must have been compiled for these words and so many inputs, which are 10 or 12.
        #[target_feature(enable = $feature)]
        #[inline]
        pub(crate) unsafe fn $name<const N: usize>(code: *const u8, inputs: [$word; N]) -> [$word; 2] {
            let inputs = &inputs[..];
            // SAFETY: the operands say all that the convention lets such code change. It counts as
            // reading memory, so the call cannot be put off until the code has been freed.
            unsafe {
                if N == 10 {
                    call!(code, inputs, $first_six, $scratch,
                        in($r10) inputs[6], in($r11) inputs[7], in($r12) inputs[8], in($r13) inputs[9])
                } else {
                    call!(code, inputs, $first_six, $scratch,
                        in($r10) inputs[6], in($r11) inputs[7], in($r12) inputs[8], in($r13) inputs[9],
                        in($r14) inputs[10], in($r15) inputs[11])
                }
            }
        }
    };
}

caller!(
    call_avx2, "avx2", __m256i,
    ["ymm0" "ymm1" "ymm2" "ymm3" "ymm4" "ymm5"],
    ["ymm6" "ymm7" "ymm8" "ymm9"],
    ["ymm10" "ymm11" "ymm12" "ymm13" "ymm14" "ymm15"]
);

caller!(
    call_avx512, "avx512f", __m512i,
    ["zmm0" "zmm1" "zmm2" "zmm3" "zmm4" "zmm5"],
    ["zmm6" "zmm7" "zmm8" "zmm9" "zmm16" "zmm17" "zmm18" "zmm19" "zmm20" "zmm21" "zmm22" "zmm23"],
    ["zmm10" "zmm11" "zmm12" "zmm13" "zmm14" "zmm15"]
);
