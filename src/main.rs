/// A run makes millions of small allocations, which the system's allocator takes a fifth of its time over.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    notarius::cli::main()
}
