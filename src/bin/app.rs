fn main() {
    hindsight::app::main();
}
