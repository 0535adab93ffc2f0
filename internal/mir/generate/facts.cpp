// Prints what the installed libLLVM knows about AMDGPU's opcodes, register classes
// and subregisters, one to a line: kind, name, then the facts, separated by tabs.
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// The bits of TSFlags are in SIDefines.h, which LLVM does not install. The Go
// tests check one opcode of each unit.
static bool hasBit(const MCInstrDesc &Desc, std::initializer_list<int> Bits) {
  return any_of(Bits, [&](int Bit) { return Desc.TSFlags >> Bit & 1; });
}

static void printOpcodes(const TargetInstrInfo &Instrs) {
  // Image opcodes come in thousands of sizes and encodings that behave alike.
  Regex ImageVariant("_V[0-9]+(_.*)?$");
  for (unsigned Opcode = 0; Opcode < Instrs.getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &Desc = Instrs.get(Opcode);
    std::string Name = Instrs.getName(Opcode).str();
    if (StringRef(Name).starts_with("IMAGE_"))
      Name = ImageVariant.sub("", Name);
    else if (!Desc.isPseudo())
      continue; // an encoding, which appears only after code generation

    const std::pair<bool, const char *> Facts[] = {
        {Desc.mayLoad(), "load"},
        {Desc.mayStore(), "store"},
        {Desc.hasUnmodeledSideEffects(), "side-effects"},
        {Desc.isRematerializable(), "remat"},
        {Desc.isTerminator(), "terminator"},
        {Desc.isBarrier(), "barrier"},
        {Desc.isCall(), "call"},
        {Desc.isReturn(), "return"},
        {Desc.isConvergent(), "convergent"},
        {Desc.mayRaiseFPException(), "fp-exception"},
        {Desc.isMetaInstruction(), "meta"},
        {Desc.isCompare(), "compare"},
        {Desc.isNotDuplicable(), "unique"},
        {hasBit(Desc, {0}), "salu"},
        {hasBit(Desc, {1}), "valu"},
        {hasBit(Desc, {16}), "transcendental"},
        {hasBit(Desc, {54}), "matrix"},
        {hasBit(Desc, {19}), "smem"},
        {hasBit(Desc, {17, 18, 20, 21, 22, 24}), "vmem"},
        {hasBit(Desc, {25}), "lds"},
    };
    outs() << "opcode\t" << Name << "\timplicit=" << Desc.implicit_uses().size() + Desc.implicit_defs().size();
    for (auto [Holds, Word] : Facts)
      if (Holds)
        outs() << ' ' << Word;
    outs() << '\n';
  }
}

static void printRegisters(const TargetRegisterInfo &Regs) {
  for (const TargetRegisterClass *Class : Regs.regclasses()) {
    bool VGPR = Class->TSFlags & 4, AGPR = Class->TSFlags & 8, SGPR = Class->TSFlags & 16;
    const char *Bank = VGPR && AGPR ? "av" : VGPR ? "vgpr" : AGPR ? "agpr" : SGPR ? "sgpr" : nullptr;
    if (Bank)
      outs() << "class\t" << StringRef(Regs.getRegClassName(Class)).lower() << '\t' << Bank << ' '
             << Regs.getRegSizeInBits(*Class).getFixedValue() << '\n';
  }
  for (unsigned Index = 1; Index < Regs.getNumSubRegIndices(); ++Index)
    outs() << "subreg\t" << Regs.getSubRegIndexName(Index) << '\t' << Regs.getSubRegIdxOffset(Index) << ' '
           << Regs.getSubRegIdxSize(Index) << '\n';
}

int main() {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
#if LLVM_VERSION_MAJOR >= 21
  Triple Name("amdgcn-amd-amdhsa");
#else
  StringRef Name("amdgcn-amd-amdhsa");
#endif
  std::string Error;
  const Target *AMDGPU = TargetRegistry::lookupTarget(Name, Error);
  if (!AMDGPU) {
    errs() << Error << '\n';
    return 1;
  }
  // The tables are the same for every processor.
  TargetMachine *Machine = AMDGPU->createTargetMachine(Name, "gfx90a", "", TargetOptions(), std::nullopt);
  LLVMContext Context;
  Module Empty("empty", Context);
  auto *Type = FunctionType::get(Type::getVoidTy(Context), false);
  auto *Subtarget = Machine->getSubtargetImpl(*Function::Create(Type, Function::ExternalLinkage, "f", Empty));
  printOpcodes(*Subtarget->getInstrInfo());
  printRegisters(*Subtarget->getRegisterInfo());
}
