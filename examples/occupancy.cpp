#include <model/catalogue.hpp>
#include <model/occupancy.hpp>

#include <iostream>

int main() {
  const residency::Chip chip = residency::chip_named("mi300x");
  const auto occupancy = residency::predict(chip.architecture, {.block = 256, .vgprs = 100});
  std::cout << occupancy.blocks_per_cu << " blocks per CU\n";
}
