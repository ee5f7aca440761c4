//! The seccomp filter, which intercepts the system calls that Landlock does not cover.
//!
//! A launcher installs the filter once and its children inherit it, so it adds no cost per program.
//! Intercepted calls go to the broker, an unfiltered thread.

use std::collections::BTreeMap;
use std::os::fd::{FromRawFd, OwnedFd};

use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::broker::Broker;
use super::landlock;
use super::system_calls::{self, FORBIDDEN_ON_I386, SystemCall, SystemCallKind};
use crate::process::command::{FilterPolicy, SandboxPaths};
use crate::process::{FileAccesses, TrustLevel};

const AUDIT_ARCH_I386: u32 = 0x4000_0003;
/// On x86-64, this bit selects the x32 ABI, which has a second number for each call.
const X32_BIT: u32 = 0x4000_0000;
/// `seccompiler` does not support `SECCOMP_RET_USER_NOTIF`, so this action is compiled and then
/// patched.
const PLACEHOLDER_ACTION: SeccompAction = SeccompAction::Trace(0);
const DENY_ACTION: SeccompAction = SeccompAction::Errno(libc::EACCES as u32);

pub struct SystemCallFilter {
    /// `None` on an old kernel, or if a container runtime already has a seccomp listener.
    broker: Option<Broker>,
    is_installed: bool,
}

impl SystemCallFilter {
    /// Installs the filter on the calling thread, without a broker if the kernel does not support
    /// one.
    pub fn install(policy: FilterPolicy) -> Self {
        // SAFETY: the call takes no pointers. Both seccomp and Landlock require it.
        unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize) };
        let broker = Broker::start(policy, || {
            let program = build_filter(true, policy)?;
            let listener_flag = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
            // Since Linux 5.19, this flag keeps signals from interrupting a call in the broker.
            let descriptor =
                load_filter(&program, listener_flag | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
                    .or_else(|| load_filter(&program, listener_flag));
            // SAFETY: with the listener flag, the result is a new descriptor with no other owner.
            descriptor.map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor) })
        });
        let is_installed = broker.is_some()
            || build_filter(false, policy)
                .is_some_and(|program| load_filter(&program, 0).is_some());
        if policy.trust == TrustLevel::Untrusted {
            drop_privileges();
        }
        Self { broker, is_installed }
    }

    /// Describes the operations that the sandbox cannot block on this kernel, if any.
    pub fn describe_limitations(&self, trust: TrustLevel) -> Option<String> {
        let limitations = [
            (!landlock::is_available(), "read and write your files"),
            (self.broker.is_none(), "change the modes of your files"),
            (!self.is_installed, "use the network"),
            (
                trust == TrustLevel::Untrusted && !landlock::can_restrict_signals(),
                "kill your other programs",
            ),
        ];
        let descriptions: Vec<_> = limitations
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, description)| *description)
            .collect();
        (!descriptions.is_empty()).then(|| descriptions.join(", and "))
    }

    pub fn start_program(&self, paths: SandboxPaths) {
        if let Some(broker) = &self.broker {
            broker.start_program(paths);
        }
    }

    pub fn take_accesses(&self) -> Option<FileAccesses> {
        self.broker.as_ref()?.take_accesses()
    }
}

/// Drops all capabilities, in case the judge runs as root. Also lowers the open file limit, because
/// each descriptor can pin kernel memory.
fn drop_privileges() {
    let empty_set = CapabilitySet::empty();
    let _ = set_capabilities(
        None,
        CapabilitySets { effective: empty_set, permitted: empty_set, inheritable: empty_set },
    );
    let max_open_files = Some(1024);
    let _ =
        setrlimit(Resource::Nofile, Rlimit { current: max_open_files, maximum: max_open_files });
}

/// If `has_broker` is `false`, the calls that need a broker are allowed.
fn build_filter(has_broker: bool, policy: FilterPolicy) -> Option<BpfProgram> {
    let mut rules = BTreeMap::new();
    for call in system_calls::list_intercepted_calls(policy) {
        if has_broker || !call.kind.needs_broker() {
            rules.insert(call.number, create_rules(&call, policy)?);
        }
    }
    let mut program =
        compile_rules(rules, if has_broker { PLACEHOLDER_ACTION } else { DENY_ACTION })?;
    for instruction in &mut program {
        if u32::from(instruction.code) == libc::BPF_RET
            && instruction.k == u32::from(PLACEHOLDER_ACTION)
        {
            instruction.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    if cfg!(target_arch = "x86_64") {
        // Instruction 3 loads the call number. A single test for all x32 numbers keeps the filter
        // short, and installing a long filter takes longer than running a small test case.
        let create_instruction = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
        program.splice(
            4..4,
            [
                create_instruction(libc::BPF_JMP | libc::BPF_JSET, X32_BIT, 1),
                create_instruction(libc::BPF_RET, DENY_ACTION.into(), 0),
            ],
        );
    }
    if cfg!(target_arch = "x86_64") && policy.trust == TrustLevel::Trusted {
        // Instruction 1 checks the architecture, and instruction 2 kills the program on a mismatch.
        // To support `-m32`, instruction 2 is replaced with a jump to an i386 filter.
        let mut i386_program =
            compile_rules(FORBIDDEN_ON_I386.map(|number| (number, vec![])).into(), DENY_ACTION)?;
        i386_program[1].k = AUDIT_ARCH_I386;
        let jump_opcode = (libc::BPF_JMP | libc::BPF_JA) as u16;
        program[2] = sock_filter { code: jump_opcode, jt: 0, jf: 0, k: program.len() as u32 - 3 };
        program.extend(i386_program);
    }
    Some(program)
}

/// The call is intercepted if any rule matches, or always if there are no rules.
fn create_rules(call: &SystemCall, policy: FilterPolicy) -> Option<Vec<SeccompRule>> {
    let create_rule = |index: usize, operator, value: libc::c_int| {
        let condition =
            SeccompCondition::new(index as u8, SeccompCmpArgLen::Dword, operator, value as u64);
        SeccompRule::new(vec![condition.ok()?]).ok()
    };
    let create_masked_comparison = |mask: libc::c_int| SeccompCmpOp::MaskedEq(mask as u64);
    let is_untrusted = policy.trust == TrustLevel::Untrusted;
    let mut rules = Vec::new();
    match call.kind {
        SystemCallKind::Socket => rules.push(create_rule(0, SeccompCmpOp::Ne, libc::AF_UNIX)?),
        SystemCallKind::OnOtherProcess(index) => {
            rules.push(create_rule(index.into(), SeccompCmpOp::Ne, 0)?)
        }
        SystemCallKind::Open if !policy.traces_accesses => {
            // Temporary files and shared memory are opened with `O_RDWR`, and little else is.
            let index = call.path_arguments.count_arguments();
            rules.push(create_rule(
                index,
                create_masked_comparison(libc::O_ACCMODE),
                libc::O_RDWR,
            )?);
            if is_untrusted {
                rules.push(create_rule(
                    index,
                    create_masked_comparison(libc::O_PATH),
                    libc::O_PATH,
                )?);
            }
        }
        // With `AT_EMPTY_PATH`, this is the C library's `fstat`, which accesses no new file.
        SystemCallKind::Stat(variant) if !is_untrusted => {
            if let Some(index) = variant.get_flags_index() {
                rules.push(create_rule(index, create_masked_comparison(libc::AT_EMPTY_PATH), 0)?);
            }
        }
        _ => {}
    }
    Some(rules)
}

fn compile_rules(
    rules: BTreeMap<i64, Vec<SeccompRule>>,
    action: SeccompAction,
) -> Option<BpfProgram> {
    let architecture = std::env::consts::ARCH.try_into().ok()?;
    SeccompFilter::new(rules, SeccompAction::Allow, action, architecture).ok()?.try_into().ok()
}

fn load_filter(program: &BpfProgram, flags: libc::c_ulong) -> Option<libc::c_int> {
    let program =
        libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
    // Otherwise some kernels enable slow speculation mitigations for every filtered program.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: `program` points to `len` instructions with the layout of the kernel's `sock_filter`.
    let result = unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    };
    (result >= 0).then_some(result as libc::c_int)
}
