fn main() {
    hindsight::worker::reader::main();
}
