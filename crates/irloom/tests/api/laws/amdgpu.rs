use irloom::File;
use irloom::amdgpu::{self, Object};

pub fn printed(object: &Object) -> Vec<u8> {
    let mut out = Vec::new();
    amdgpu::disassemble(object, None, &mut out).unwrap();
    out
}

fn written(object: &Object) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    object.write(&mut out).ok().map(|()| out)
}

fn code<'a>(object: &'a Object) -> Option<&'a [u8]> {
    object.sections.iter().find(|section| *section.name == *b".text" && !section.data.is_empty()).map(|it| &*it.data)
}

/// Any object can be checked, printed and offered to the linker, and what is written of it can be read. Returns the
/// file of a relocatable one.
pub fn is_handled(object: &Object) -> Option<Vec<u8>> {
    let is_valid = !amdgpu::check(object, None).has_errors();
    printed(object);
    if object.linked || !is_valid {
        return None;
    }
    if let Some(linked) = object.link().ok().and_then(|linked| {
        let mut out = Vec::new();
        linked.write(&mut out).ok().map(|()| out)
    }) {
        printed(&Object::read(&linked).unwrap());
    }
    let bytes = written(object)?;
    let again = written(&Object::read(&bytes).unwrap()).unwrap();
    assert!(again == bytes, "the object changes when it is written again");
    Some(bytes)
}

/// What the assembler made has, besides, a listing that assembles to the same code.
pub fn round_trips(object: &Object) -> Option<Vec<u8>> {
    let bytes = is_handled(object)?;
    let listing = File::from_bytes("again.s", printed(&Object::read(&bytes).unwrap())).unwrap();
    assert!(code(&listing.amdgpu().unwrap()) == code(object), "the code changes by way of its listing");
    Some(bytes)
}
