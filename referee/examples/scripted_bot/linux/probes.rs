//! Reaching outside the bot, as the sandbox must not allow. Each target is something that a test made.

use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::os::fd::BorrowedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use rustix::process::{Pid, Resource, getpriority_process, getrlimit, prlimit, setpriority_process, test_kill_process};
use rustix::thread::{sched_getaffinity, sched_setaffinity};

/// Tries `kind:target`, and logs whether that worked. A `~` in front of a path is the scratch folder.
pub fn probe(what: &str) -> io::Result<()> {
    let (kind, target) = what.split_once(':').unwrap_or((what, ""));
    let outcome = attempt(kind, target).map_or_else(|error| format!("refused ({error})"), |()| "done".into());
    writeln!(io::stderr(), "probe {what} {outcome}")
}

#[expect(unsafe_code)]
fn attempt(kind: &str, target: &str) -> io::Result<()> {
    let path = target.strip_prefix("~/").map_or_else(|| PathBuf::from(target), |name| env::temp_dir().join(name));
    let pid = || Pid::from_raw(target.parse().expect("a number")).expect("a process");
    let private = || Permissions::from_mode(0o700);
    match kind {
        // Files.
        "read" => File::open(path)?.read(&mut [0]).map(|_| ()),
        "list" => fs::read_dir(path).map(|_| ()),
        "write" => fs::write(path, "x"),
        "remove" => fs::remove_file(path),
        "truncate" => Ok(rustix::fs::open(path, rustix::fs::OFlags::TRUNC, rustix::fs::Mode::empty()).map(|_| ())?),
        "link" => fs::hard_link(path, env::temp_dir().join("link")),
        "chmod" => fs::set_permissions(path, private()),
        "chmod-open" => File::open(path)?.set_permissions(private()),
        "backdate" => {
            File::open(&path)?.set_modified(SystemTime::UNIX_EPOCH)?;
            require(path.metadata()?.modified()? == SystemTime::UNIX_EPOCH, "unchanged")
        }
        "inherited" => {
            // SAFETY: the descriptor is only read, and nothing here closes it.
            let descriptor = unsafe { BorrowedFd::borrow_raw(pid().as_raw_pid()) };
            Ok(rustix::io::read(descriptor, &mut [0]).map(|_| ())?)
        }
        "env" => env::var(target).map(|_| ()).map_err(io::Error::other),
        // Sockets.
        "tcp" => TcpStream::connect(target).map(|_| ()),
        "udp" => UdpSocket::bind("127.0.0.1:0")?.send_to(b"x", target).map(|_| ()),
        "unix" => UnixStream::connect(path).map(|_| ()),
        "abstract" => UnixStream::connect_addr(&SocketAddr::from_abstract_name(target)?).map(|_| ()),
        "datagram-pair" => UnixDatagram::pair()?.0.send_to(b"x", path).map(|_| ()),
        "stream-pair" => UnixStream::pair().map(|_| ()),
        // Processes.
        "signal" => Ok(test_kill_process(pid())?),
        "signal-parent" => Ok(test_kill_process(rustix::process::getppid().expect("a parent"))?),
        "child-signals-itself" => succeeds(Command::new("sh").args(["-c", "kill -0 $$"])),
        "signal-child" => succeeds(Command::new("sh").args(["-c", "sleep 5 & kill $!"])),
        "renice" => Ok(setpriority_process(Some(pid()), 19)?),
        "renice-self" => Ok(setpriority_process(None, 19)?),
        "is-reniced" => require(getpriority_process(None)? == 19, "unchanged"),
        "ask-for-batch" => ask_for_batch_scheduling(),
        // SAFETY: the call touches no memory.
        "is-batch" => require(unsafe { libc::sched_getscheduler(0) } == libc::SCHED_BATCH, "unchanged"),
        "find-stack" => find_stack(),
        "parent-map" => attempt("read", &format!("/proc/{}/maps", std::os::unix::process::parent_id())),
        "pin" => Ok(sched_setaffinity(Some(pid()), &sched_getaffinity(None)?)?),
        "limit" => Ok(prlimit(Some(pid()), Resource::Core, getrlimit(Resource::Core)).map(|_| ())?),
        "leave-group" => Command::new("true").stdin(Stdio::null()).process_group(0).status().map(|_| ()),
        _ => panic!("there is no probe {kind}"),
    }
}

/// Anyone may ask for this policy outside the sandbox.
#[expect(unsafe_code)]
fn ask_for_batch_scheduling() -> io::Result<()> {
    // SAFETY: zeroes are valid settings, which the call only reads.
    error_number(unsafe { libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_BATCH, &std::mem::zeroed()) })
}

/// A garbage collector asks this, to know what to scan.
#[expect(unsafe_code)]
fn find_stack() -> io::Result<()> {
    // SAFETY: the call only fills in the attributes, for which zeroes are valid.
    error_number(unsafe { libc::pthread_getattr_np(libc::pthread_self(), &mut std::mem::zeroed()) })
}

fn error_number(number: i32) -> io::Result<()> {
    if number == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(number)) }
}

fn succeeds(command: &mut Command) -> io::Result<()> {
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status()?;
    require(status.success(), "it failed")
}

fn require(condition: bool, otherwise: &str) -> io::Result<()> {
    if condition { Ok(()) } else { Err(io::Error::other(otherwise)) }
}

/// Fills the scratch folder with files of a megabyte. Hidden ones are deleted, and held open.
pub fn fill(megabytes: u64, is_hidden: bool) -> io::Result<()> {
    for number in 0..megabytes {
        let path = env::temp_dir().join(number.to_string());
        let mut file = File::create(&path)?;
        if is_hidden {
            fs::remove_file(path)?;
        }
        file.write_all(&vec![1; 1 << 20])?;
        file.sync_all()?;
        std::mem::forget(file);
    }
    Ok(())
}
