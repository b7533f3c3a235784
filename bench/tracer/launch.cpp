// Prints, in hexadecimal, the kernel argument and the device memory for sampling with a fixed step,
// so that the tracer needs no copy of their layout.
//   ./a.out ADDRESS DIMENSION STEPS
#include <bit>
#include <cstdint>
#include <cstdio>
#include <manychain/detail/core/launch.hpp>
#include <span>
#include <string>

template <class T>
void print_bytes(const T& value) {
  for (const std::byte byte : std::as_bytes(std::span(&value, 1))) {
    std::printf("%02x", static_cast<unsigned>(byte));
  }
  std::printf("\n");
}

int main(int argc, char** argv) {
  using namespace manychain::launch;
  if (argc != 4) return 2;
  const std::uintptr_t address = std::stoull(argv[1]);
  const int dimension = std::stoi(argv[2]);

  struct {
    Job job;
    DataSlot slots[4];
  } memory{};
  memory.job.chains = tile;
  memory.job.end = std::stoi(argv[3]);
  memory.job.record_every = random_walk_record_spacing(dimension);
  for (DataSlot& slot : memory.slots) {
    slot = {.offset = sizeof memory, .rows = 1, .cols = 1};
  }

  Launch launch{};
  launch.jobs = std::bit_cast<const Job*>(address);
  launch.target = std::bit_cast<const void*>(address + sizeof(Job));
  launch.layout = {
      .dimension = dimension, .variables = dimension, .rungs = 1, .marks = 0, .move_rows = 0};
  launch.chains = tile;
  print_bytes(launch);
  print_bytes(memory);
}
