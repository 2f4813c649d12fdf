#pragma once

// The installed library's way in to the catalogue: chip_named() and find_device().
#include "hardware/catalogue.hpp"
