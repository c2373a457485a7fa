// Removes from a column what its own past predicts, which leaves nearly independent samples.
#pragma once

#include <Eigen/Core>
#include <cstddef>

#include "core/prepare/serial.h"

namespace copulanet {

// The past is the last value, for short memory, and two running means, for drifts and for samples
// that come in blocks. A second lag would leave of a filtered series only the edge of its band.
class OwnPast {
 public:
  static constexpr int kTerms = 3;

  OwnPast() = default;
  OwnPast(const float* column, std::size_t n, const SerialOrder<float>& order);

  // The first row of a series has no past, and is scaled to the spread of the others.
  void remove(float* column, std::size_t n, const SerialOrder<float>& order) const;

 private:
  Eigen::Vector3f slopes_ = Eigen::Vector3f::Zero();
  float first_scale_ = 1;
};

}  // namespace copulanet
