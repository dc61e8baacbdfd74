// Enums with payloads, trait objects, closures, 128-bit numbers, atomics, and a panic that unwinds.
use std::fmt::Debug;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{hint, panic};

#[derive(Debug)]
enum Token<'a> {
    Number(i128),
    Word(&'a str),
    Other { first: Option<char> },
}

struct Trace(&'static str);

impl Drop for Trace {
    fn drop(&mut self) {
        println!("leaving {}", self.0);
    }
}

static TOKENS: AtomicU32 = AtomicU32::new(0);

fn token(text: &str) -> Token<'_> {
    TOKENS.fetch_add(1, Ordering::Relaxed);
    match text.parse() {
        Ok(number) => Token::Number(number),
        Err(_) if text.bytes().all(|byte| byte.is_ascii_alphabetic()) => Token::Word(text),
        Err(_) => Token::Other { first: text.chars().next() },
    }
}

fn main() {
    let text = hint::black_box("weave -170141183460469231731687303715884105728 →");
    let tokens: Vec<_> = text.split(' ').map(|text| Box::new(token(text)) as Box<dyn Debug>).collect();
    println!("{tokens:?}");

    panic::set_hook(Box::new(|_| println!("panicking")));
    let outcome = panic::catch_unwind(|| {
        let _trace = Trace("the closure");
        [1.5, 2.5][hint::black_box(2)]
    });
    println!("{:?} after {} tokens", outcome.ok(), TOKENS.load(Ordering::Acquire));
    println!("{:?} {:.3}", hint::black_box(200u8).checked_add(100), hint::black_box(2f64).sqrt());
}
