fn main() -> std::process::ExitCode {
    briefd::main()
}
