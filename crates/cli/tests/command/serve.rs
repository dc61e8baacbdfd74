//! What `irloom serve` answers and keeps back. The pages are tested in a browser, in `crates/xref/tests/browser`.

use crate::sandbox::Sandbox;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn new(sandbox: &Sandbox, words: &str) -> Self {
        let mut process = sandbox.command(&format!("serve --port 0 {words}")).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.split('/').nth(2).unwrap().into() }
    }

    /// The status, and the whole response.
    fn send(&self, request: &str) -> (u16, String) {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), String::new());
        stream.write_all(format!("{request}\r\nConnection: close\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    fn get(&self, target: &str) -> (u16, String) {
        self.send(&format!("GET {target} HTTP/1.1\r\nHost: {}", self.address))
    }

    #[track_caller]
    fn page(&self, target: &str) -> String {
        let (status, response) = self.get(target);
        assert_eq!(status, 200, "{response}");
        response
    }

    #[track_caller]
    fn leads_to(&self, target: &str) -> String {
        let (status, response) = self.get(target);
        assert_eq!(status, 303, "{response}");
        response.lines().find_map(|line| line.strip_prefix("location: ")).unwrap().into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn only_this_machine_s_own_pages_are_answered() {
    let sandbox = Sandbox::new();
    let server = Server::new(&sandbox, "");
    assert!(server.address.starts_with("127.0.0.1:"));
    for (request, status) in [
        ("GET / HTTP/1.1\r\nHost: LOCALHOST:9", 200),
        ("HEAD / HTTP/1.1\r\nHost: [::1]", 200),
        ("GET / HTTP/1.0", 403),
        ("GET / HTTP/1.1\r\nHost: other.test", 403),
        ("GET /assets/main.js HTTP/1.1\r\nHost: localhost.other.test", 403),
        ("GET / HTTP/1.1\r\nHost: other.test@localhost", 403),
        ("GET / HTTP/1.1\r\nHost: localhost\r\nHost: other.test", 403),
        ("GET http://other.test/ HTTP/1.1\r\nHost: localhost", 403),
        ("GET / HTTP/1.1\r\nHost: localhost\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: image", 403),
        ("GET / HTTP/1.1\r\nHost: localhost\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 200),
        ("DELETE / HTTP/1.1\r\nHost: localhost", 405),
        ("nonsense", 400),
    ] {
        assert_eq!(server.send(request).0, status, "{request}");
    }
    assert!(server.page("/").contains("content-security-policy: default-src 'none'; script-src 'self';"));
}

#[cfg(unix)]
#[test]
fn nothing_is_served_that_a_search_would_not_see() {
    let sandbox = Sandbox::new();
    let kept_back = ["outside.s", "root/.env", "root/.git/config", "root/ignored/a.s", "root/src/a.key"];
    kept_back.iter().for_each(|name| sandbox.write(name, "a_private_word\n"));
    sandbox.write("root/.gitignore", "/ignored\n*.key\n");
    sandbox.write("root/src/inside.s", "a_public_word\n");
    std::os::unix::fs::symlink("../outside.s", sandbox.path("root/link.s")).unwrap();
    std::os::unix::fs::symlink("..", sandbox.path("root/up")).unwrap();
    let outside = sandbox.path("outside.s").to_str().unwrap().to_owned();
    let names = [".env", ".git/config", "ignored/a.s", "src/a.key", "link.s", "up/outside.s", "../outside.s", &outside];
    let server = Server::new(&sandbox, "root --mcpu gfx942");

    for (index, name) in names.iter().enumerate() {
        let escaped = name.replace('/', "%2F").replace('.', "%2e");
        for target in [format!("/files/{name}"), format!("/files/{escaped}?text=1"), format!("/search?q=a*&in={name}")]
        {
            assert_eq!(server.get(&target).0, 404, "{target}");
        }
        sandbox.write(&format!("root/{index}.s"), format!(".include \"{name}\"\n.incbin \"{name}\"\n"));
        let errors = server.page(&format!("/files/{index}.s?errors"));
        assert!(errors.matches("no such file").count() == 2 && !errors.contains("a_private_word"), "{errors}");
        sandbox.write(&format!("root/{index}.mlir"), format!("\"a.b\"() : () -> () loc(\"{name}\":1:1)"));
        assert!(server.page(&format!("/files/{index}.mlir?source=1")).contains("not among the files"));
    }
    let listing = server.page("/files/src") + &server.page("/");
    assert!(
        listing.contains("inside.s") && !["a.key", ".env", "ignored", "link.s"].iter().any(|it| listing.contains(it))
    );
    assert!(server.page("/search?q=a_private_word").contains("Nothing matches"));
    assert!(server.page("/search?q=a_private_word&in=src").contains("Nothing matches"));
    sandbox.write("root/good.s", ".include \"src/inside.s\"\n");
    assert!(server.page("/files/good.s?errors").contains("a_public_word"));
}

#[test]
fn a_single_file_is_served_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "@a = global i8 0 ; both\n");
    sandbox.write("b.ll", "@b = global i8 0 ; both\n");
    let server = Server::new(&sandbox, "a.ll");
    assert_eq!(server.leads_to("/"), "/files/a.ll");
    assert_eq!(server.get("/files/b.ll").0, 404);
    let found = server.page("/search?q=both");
    assert!(found.contains("1 line in 1 file") && !found.contains("b.ll"), "{found}");
}

#[test]
fn odd_files_and_requests_get_an_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.ll", "");
    sandbox.write("picture.png", b"\x89PNG\0\0");
    sandbox.write("cut.bc", b"BC\xC0\xDE\x35\x14\0\0");
    sandbox.write("saved.ll", b"\xEF\xBB\xBF@a = global ptr @a\r\n; \xff\r\n@b = global ptr @c");
    sandbox.write("long.ll", format!(";{}", "é".repeat(50_000)));
    let server = Server::new(&sandbox, "");
    assert!(server.page("/files/empty.ll").contains("1 line"));
    assert!(
        ["picture.png", "cut.bc"].iter().all(|it| server.page(&format!("/files/{it}")).contains("cannot be shown"))
    );
    assert!(server.page("/files/long.ll").contains("96,002 more bytes"));
    assert_eq!(server.leads_to("/files/saved.ll?definition=1:18"), "/files/saved.ll#L1:2");
    assert!(server.page("/files/saved.ll?errors").contains("href=\"#L3\""));
    for part in ["lines", "text", "definition", "uses", "outline", "source", "graph", "from"] {
        for value in ["", "0", "1", "1:0", "3:4294967295", "4294967295", "99999999999999999999", "-1", "%00"] {
            for file in ["saved.ll", "empty.ll", ""] {
                let (status, response) = server.get(&format!("/files/{file}?{part}={value}&from={value}"));
                assert!(status < 500, "{file}?{part}={value}: {response}");
            }
        }
    }
}

#[test]
fn a_container_s_members_are_kept_apart() {
    let (sandbox, mut archive) = (Sandbox::new(), b"!<arch>\n".to_vec());
    for name in ["a", "b"] {
        let text = format!("define internal void @f() {{\n{name}:\n  call void @f()\n  ret void\n}}");
        let member = sandbox.run_with_input("as - -o -", text).exits(0).stdout;
        archive.extend(format!("{:48}{:<10}`\n", format!("{name}'s.o/"), member.len()).bytes().chain(member));
    }
    sandbox.write("lib.a", archive);
    let server = Server::new(&sandbox, "");
    assert_eq!(server.leads_to("/files/lib.a?definition=16:14"), "/files/lib.a#L14:23");
    assert!(server.page("/files/lib.a?uses=16:14").contains("1 definition and 1 use"));
    assert!(server.page("/files/lib.a?graph=16&as=dot").contains("%b"));
}

#[test]
fn a_name_with_escapes_has_a_graph() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", r#"define void @"a\22"() { ret void }"#);
    sandbox.write("a.mlir", r#""a.func"() ({ "a.return"() : () -> () }) {sym_name = "a\22"} : () -> ()"#);
    sandbox.write("a.s", ".globl \"a\\42\"\n\"a\\42\": s_endpgm");
    let server = Server::new(&sandbox, "--mcpu gfx942");
    for target in ["a.ll?graph=1", "a.mlir?graph=1", "a.s?graph=2"] {
        assert!(server.page(&format!("/files/{target}")).contains("<svg"), "{target}");
    }
}

#[test]
fn the_errors_of_bitcode_are_at_the_lines_of_its_text() {
    let sandbox = Sandbox::new();
    let text = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}";
    let module = irloom::File::from_bytes("a.ll", text).unwrap().llvm().unwrap();
    sandbox.write("a.bc", irloom::llvm::bitcode::write(&module).unwrap());
    let errors = Server::new(&sandbox, "").page("/files/a.bc?errors");
    assert!(errors.contains("1 error") && errors.contains("href=\"#L5\""), "{errors}");
}

#[test]
fn an_inlined_instruction_lists_each_of_its_places() {
    let sandbox = Sandbox::new();
    sandbox.write("é.h", "one\nthe inner line\n");
    sandbox.write(
        "a.ll",
        r#"ret void, !dbg !1
ret void, !dbg !10
!1 = !DILocation(line: 2, scope: !2, inlinedAt: !5)
!2 = !DILexicalBlock(scope: !3, file: !4)
!3 = distinct !DISubprogram(name: "inner", file: !7)
!4 = !DIFile(filename: "\C3\A9.h", directory: ".")
!5 = !DILocation(line: 9, scope: !6)
!6 = distinct !DISubprogram(name: "outer", file: !7)
!7 = !DIFile(filename: "lost.c", directory: ".")
!10 = !DILocation(line: 1, scope: !10, inlinedAt: !10)"#,
    );
    let server = Server::new(&sandbox, "");
    let page = server.page("/files/a.ll?source=1");
    let places = ["é.h:2", "<code>inner<", "the inner line", "lost.c:9", "<code>outer<"].map(|it| page.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{page}");
    assert!(server.page("/files/a.ll?source=2").contains("no place"));
}

#[test]
fn a_page_that_takes_too_long_is_given_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "declare void @f()\n".repeat(500_000));
    let server = Server::new(&sandbox, "--time-limit 0.001");
    let (status, response) = server.get("/files/a.ll?errors");
    assert!(status == 500 && response.contains("--time-limit"), "{response}");
    server.page("/assets/style.css");
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_outlives_its_workers_and_idle_connections() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "@a = global i8 0\n");
    let server = Server::new(&sandbox, "");
    let _idle = TcpStream::connect(&server.address).unwrap();
    server.page("/files/a.ll");
    let id = server.process.id();
    let worker = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap();
    assert!(std::process::Command::new("sh").arg("-c").arg(format!("kill -KILL {worker}")).status().unwrap().success());
    // The first request may still meet the dying worker.
    server.get("/files/a.ll");
    assert!(server.page("/files/a.ll").contains("@a"));
}

#[test]
fn a_missing_folder_or_a_taken_port_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.run("serve missing").exits(1).says("cannot-read");
    let server = Server::new(&sandbox, "");
    sandbox.run(&format!("serve --port {}", server.address.split(':').nth(1).unwrap())).exits(1).says("cannot-serve");
}

#[test]
fn a_code_object_s_instructions_lead_to_their_source() {
    let sandbox = Sandbox::new();
    sandbox.write("k.c", "one\ntwo\nthree\n");
    let unit = ".section .debug_abbrev
.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0, 0
.section .debug_info
.long 24
.short 4
.long .debug_abbrev
.byte 8, 1
.long .debug_line
.quad k
.long 16";
    let code = ".file 1 \"k.c\"\n.type k,@function\nk:\n.loc 1 1\ns_mov_b32 s0, 1000\n.long -1\n.loc 1 3\ns_endpgm";
    sandbox.write("k.s", format!("{code}\n.section .debug_line\n{unit}"));
    sandbox.run("as k.s --mcpu gfx942").exits(0);
    sandbox.run("as k.s --mcpu gfx942 --link").exits(0);
    let server = Server::new(&sandbox, "");
    for name in ["k.o", "k.hsaco"] {
        let text = String::from_utf8(sandbox.run(&format!("dis {name}")).exits(0).stdout).unwrap();
        for (mnemonic, source) in [("s_mov_b32", 1), ("s_endpgm", 3)] {
            let line = 1 + text.lines().position(|line| line.contains(mnemonic)).unwrap();
            assert!(server.page(&format!("/files/{name}")).contains(&format!("?source={line}")));
            assert_eq!(server.leads_to(&format!("/files/{name}?source={line}")), format!("/files/k.c#L{source}"));
        }
    }
}

#[test]
fn a_page_follows_a_file_that_keeps_its_size_and_time() {
    let sandbox = Sandbox::new();
    let server = Server::new(&sandbox, "");
    for word in ["first", "other"] {
        sandbox.write("new", word);
        let file = std::fs::File::options().write(true).open(sandbox.path("new")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        std::fs::rename(sandbox.path("new"), sandbox.path("a.txt")).unwrap();
        assert!(server.page("/files/a.txt?text=1").ends_with(word));
    }
}
