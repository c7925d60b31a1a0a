fn main() -> std::process::ExitCode {
    notarius::cli::main()
}
