#include "core/prepare/serial.h"

#include <cmath>
#include <numeric>

namespace copulanet {

Eigen::ArrayXd peak_heights(const Eigen::ArrayXd& power, Eigen::Index n_neighbours) {
  const Eigen::Index n = power.size();
  const auto mean = [&](Eigen::Index first, Eigen::Index count) {
    return count > 0 ? power.segment(first, count).mean() : 0;
  };
  Eigen::ArrayXd heights = Eigen::ArrayXd::Zero(n);
  for (Eigen::Index k = 2; k < n; ++k) {
    const Eigen::Index below = std::min(n_neighbours, k - 1);
    const double beside =
        std::max(mean(k - 1 - below, below), mean(k + 2, std::min(n_neighbours, n - k - 2)));
    const double peak = power[k] + std::max(power[k - 1], k + 1 < n ? power[k + 1] : 0);
    if (beside > 0) heights[k] = peak / 2 / beside;
  }
  return heights;
}

template <class T>
SerialOrder<T>::SerialOrder(const int* labels, std::size_t n_rows) : room_(n_rows) {
  for (std::size_t row = n_rows - 1; labels != nullptr && row-- > 0;) {
    if (labels[row] == labels[row + 1]) room_[row] = room_[row + 1] + 1;
  }
  pairs_.resize(static_cast<std::size_t>(*std::max_element(room_.begin(), room_.end())) + 1);
  for (const T room : room_) ++pairs_[static_cast<std::size_t>(room)];
  std::partial_sum(pairs_.rbegin(), pairs_.rend(), pairs_.rbegin());
  const double window = std::min(kShortLags + 1.0, pairs_[0] / kRowsPerShortLag);
  for (int k = 1; k <= kShortLags && k < static_cast<int>(pairs_.size()); ++k) {
    const double taper = std::clamp(2 - 2 * k / window, 0.0, 1.0);
    short_weights_[k - 1] = static_cast<float>(2 * taper * pairs_[0] / pairs_[k]);
  }
}

// The series are laid out with zeros between them, so that no product spans two.
template <class T>
ShortMemory SerialOrder<T>::short_memory(const T* column) const {
  static_assert(kShortLags == kLagsAtOnce);
  const Eigen::Index n_lags = (short_weights_ > 0).count();
  ShortMemory memory = ShortMemory::Zero();
  if (n_lags == 0) return memory;
  const auto size = static_cast<Eigen::Index>(pairs_[0] + (pairs_[0] - pairs_[1]) * n_lags);
  Eigen::ArrayXf spaced = Eigen::ArrayXf::Zero(size + Eigen::Index{2} * kShortLags);
  for (Eigen::Index row = 0, place = 0; place < size;) {
    const auto length = static_cast<Eigen::Index>(room_[row]) + 1;
    spaced.segment(place, length) =
        Eigen::Array<T, Eigen::Dynamic, 1>::Map(column + row, length).template cast<float>();
    row += length;
    place += length + n_lags;
  }
  lagged_products(spaced.data(), size, memory.data());
  memory.tail(kShortLags - n_lags).setZero();
  return memory;
}

template <class T>
Eigen::ArrayXf SerialOrder<T>::long_memory(const T* column) const {
  const double n = pairs_[0];
  std::vector<float> memory;
  double inflation = 1;
  double previous = 1;
  int crossings = 0;
  // Each lag of the grid stands for `width` lags around it.
  for (std::size_t first = 1, width = 1; first + width / 2 < pairs_.size();
       first += width, width = 1 + first / kLagsPerWidening * 2) {
    const double pairs = pairs_[first + width / 2];
    const double r = lagged_dot(column, room_.data(), first + width / 2, room_.size());
    if (r * previous <= 0) ++crossings;
    if (r * r * n * n > kClearMemory * inflation * pairs) crossings = 0;
    if (crossings == kMostCrossings) break;
    const double weight = 2 * static_cast<double>(width) * n / pairs;
    memory.push_back(static_cast<float>(std::abs(r) * std::sqrt(weight)));
    inflation += r * r * weight;
    previous = r;
  }
  return Eigen::Map<Eigen::ArrayXf>(memory.data(), static_cast<Eigen::Index>(memory.size()));
}

template class SerialOrder<float>;
template class SerialOrder<double>;

}  // namespace copulanet
