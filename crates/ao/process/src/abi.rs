//! The calling convention of the AO loader, which expects a module that Emscripten built.
//!
//! A module has one thread, and its whole state is linear memory, which the loader saves and restores
//! between messages. Every `unsafe` block here rests on there being only that one thread.
#![allow(unsafe_code, static_mut_refs)]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::ffi::CStr;

use crate::{Process, Runtime};

const PAGE: usize = 65_536;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn emscripten_resize_heap(bytes: usize) -> i32;
}

unsafe extern "C" {
    static __heap_base: u8;
}

/// The end of the heap. It is not the end of memory, which may be larger after a restore than it was before.
static mut HEAP_END: usize = 0;
static mut HEAP: dlmalloc::Dlmalloc<Host> = dlmalloc::Dlmalloc::new_with_allocator(Host);
/// What the loader has allocated for the current call.
static mut ARGUMENTS: Vec<Vec<u8>> = Vec::new();
/// The last result, which the loader reads after the call returns.
static mut RESULT: Vec<u8> = Vec::new();
/// Where the loader writes its guard against stack overflow.
static mut STACK_COOKIE: [u32; 4] = [0; 4];

/// Grows memory through the loader, whose view of it would otherwise go stale.
struct Host;

// SAFETY: each region comes from above the last one, and lies within memory.
unsafe impl dlmalloc::Allocator for Host {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let start = unsafe { HEAP_END }.max((&raw const __heap_base as usize).next_multiple_of(PAGE));
        let size = size.next_multiple_of(PAGE);
        let fits = |end: &usize| {
            *end <= memory_size(0) * PAGE
                || emscripten_resize_heap(*end) != 0
                // HyperBEAM answers 0 to imports that it does not know.
                || memory_grow(0, end / PAGE - memory_size(0)) != usize::MAX
        };
        let Some(end) = start.checked_add(size).filter(fits) else { return (std::ptr::null_mut(), 0, 0) };
        unsafe { HEAP_END = end };
        (start as *mut u8, size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        std::ptr::null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        false
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}

struct Heap;

#[global_allocator]
static ALLOCATOR: Heap = Heap;

// SAFETY: dlmalloc meets the contract, and is never entered twice at once.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { HEAP.malloc(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { HEAP.free(pointer, layout.size(), layout.align()) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { HEAP.realloc(pointer, layout.size(), layout.align(), size) }
    }
}

/// Evaluates one message, and returns the result as a NUL-terminated string that lasts until the next call.
///
/// # Safety
/// `message` and `env` must point to NUL-terminated strings.
pub unsafe fn handle<P: Process>(runtime: &mut Runtime<P>, message: *const u8, env: *const u8) -> *const u8 {
    unsafe {
        RESULT = Vec::new();
        RESULT =
            runtime.step(CStr::from_ptr(message.cast()).to_bytes(), CStr::from_ptr(env.cast()).to_bytes());
        RESULT.push(0);
        ARGUMENTS.clear();
        RESULT.as_ptr()
    }
}

/// Room for an argument, which [`handle`] frees.
#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> *mut u8 {
    unsafe { ARGUMENTS.push_mut(Vec::with_capacity(size + 8)).as_mut_ptr() }
}

#[unsafe(no_mangle)]
extern "C" fn free(_: *mut u8) {}

/// The loader would put arguments on the stack, which a large message would overflow.
#[unsafe(no_mangle)]
extern "C" fn _emscripten_stack_alloc(size: usize) -> *mut u8 {
    malloc(size)
}

#[unsafe(no_mangle)]
extern "C" fn _emscripten_stack_restore(_: usize) {}

#[unsafe(no_mangle)]
extern "C" fn emscripten_stack_init() {}

#[unsafe(no_mangle)]
extern "C" fn emscripten_stack_get_current() -> usize {
    16
}

#[unsafe(no_mangle)]
extern "C" fn emscripten_stack_get_end() -> usize {
    &raw mut STACK_COOKIE as usize
}
