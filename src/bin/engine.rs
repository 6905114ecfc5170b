fn main() {
    hindsight::worker::engine::main();
}
