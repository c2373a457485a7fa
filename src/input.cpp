// One pass over each gene or sample, for the checks on input.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace {

// The finaliser of SplitMix64.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

struct GeneSummary {
  int observed = 0;
  int at_lowest = 0;
  int at_highest = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::uint64_t hash = 0;

  void count(double value, int times) {
    observed += times;
    if (value <= lowest) {
      at_lowest = (value == lowest ? at_lowest : 0) + times;
      lowest = value;
    }
    if (value >= highest) {
      at_highest = (value == highest ? at_highest : 0) + times;
      highest = value;
    }
  }

  // Zeros leave the hash alone, so that dense and sparse input agree.
  void add(double value, int row) {
    std::uint64_t bits = 1;
    if (!std::isnan(value)) {
      count(value, 1);
      if (value == 0) return;
      std::memcpy(&bits, &value, sizeof bits);
    }
    hash += scramble(scramble(bits) + static_cast<std::uint64_t>(row));
  }
};

template <class Summarise>
Rcpp::List summarise_all(int n_genes, Summarise summarise) {
  Rcpp::IntegerVector observed(n_genes);
  Rcpp::IntegerVector at_extreme(n_genes);
  Rcpp::NumericVector lowest(n_genes);
  Rcpp::NumericVector hash(n_genes);
  for (int j = 0; j < n_genes; ++j) {
    const GeneSummary gene = summarise(j);
    observed[j] = gene.observed;
    at_extreme[j] = std::max(gene.at_lowest, gene.at_highest);
    lowest[j] = gene.lowest;
    hash[j] = static_cast<double>(gene.hash >> 12U);
  }
  return Rcpp::List::create(Rcpp::Named("observed") = observed,
                            Rcpp::Named("at_extreme") = at_extreme, Rcpp::Named("lowest") = lowest,
                            Rcpp::Named("hash") = hash);
}

struct SampleSums {
  double total = 0;
  double detected = 0;
  double smallest = std::numeric_limits<double>::infinity();
  double exp = 0;
  double exp2 = 0;

  void add(double value) {
    if (value == 0 || std::isnan(value)) return;
    total += value;
    exp += std::exp(value) - 1;
    exp2 += std::exp2(value) - 1;
    if (value < 0) return;
    detected += 1;
    smallest = std::min(smallest, value);
  }
};

// `for_each_entry(add)` calls `add(row, column, value)`. `skip` has a flag for each gene.
template <class ForEachEntry>
Rcpp::NumericMatrix sum_samples(int n_rows, int n_columns, bool genes_in_rows,
                                const Rcpp::LogicalVector& skip, ForEachEntry for_each_entry) {
  std::vector<SampleSums> samples(genes_in_rows ? n_columns : n_rows);
  for_each_entry([&](int row, int column, double value) {
    if (skip[genes_in_rows ? row : column] == 0) samples[genes_in_rows ? column : row].add(value);
  });
  Rcpp::NumericMatrix sums(static_cast<int>(samples.size()), 5);
  for (int i = 0; i < sums.nrow(); ++i) {
    const SampleSums& sample = samples[i];
    sums(i, 0) = sample.total;
    sums(i, 1) = sample.detected;
    sums(i, 2) = sample.detected > 0 ? sample.smallest : NA_REAL;
    sums(i, 3) = sample.exp;
    sums(i, 4) = sample.exp2;
  }
  Rcpp::colnames(sums) =
      Rcpp::CharacterVector::create("total", "detected", "smallest", "exp", "exp2");
  return sums;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix dense_sample_sums_cpp(const Rcpp::NumericMatrix& values, bool genes_in_rows,
                                          const Rcpp::LogicalVector& skip) {
  const int n_rows = values.nrow();
  const int n_columns = values.ncol();
  return sum_samples(n_rows, n_columns, genes_in_rows, skip, [&](auto add) {
    const double* value = values.begin();
    for (int j = 0; j < n_columns; ++j) {
      for (int i = 0; i < n_rows; ++i) add(i, j, *value++);
    }
  });
}

// `values`, `rows` and `starts` are the slots of a dgCMatrix.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix sparse_sample_sums_cpp(const Rcpp::NumericVector& values,
                                           const Rcpp::IntegerVector& rows,
                                           const Rcpp::IntegerVector& starts, int n_rows,
                                           bool genes_in_rows, const Rcpp::LogicalVector& skip) {
  const int n_columns = static_cast<int>(starts.size()) - 1;
  return sum_samples(n_rows, n_columns, genes_in_rows, skip, [&](auto add) {
    for (int j = 0; j < n_columns; ++j) {
      for (int k = starts[j]; k < starts[j + 1]; ++k) add(rows[k], j, values[k]);
    }
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List summarise_dense_cpp(const Rcpp::NumericMatrix& values) {
  const int n = values.nrow();
  return summarise_all(values.ncol(), [&](int j) {
    const double* column = values.begin() + static_cast<R_xlen_t>(j) * n;
    GeneSummary gene;
    for (int i = 0; i < n; ++i) gene.add(column[i], i);
    return gene;
  });
}

// `values`, `rows` and `starts` are the slots of a dgCMatrix with `n` rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List summarise_sparse_cpp(const Rcpp::NumericVector& values, const Rcpp::IntegerVector& rows,
                                const Rcpp::IntegerVector& starts, int n) {
  return summarise_all(static_cast<int>(starts.size()) - 1, [&](int j) {
    GeneSummary gene;
    for (int k = starts[j]; k < starts[j + 1]; ++k) gene.add(values[k], rows[k]);
    const int zeros = n - (starts[j + 1] - starts[j]);
    if (zeros > 0) gene.count(0, zeros);
    return gene;
  });
}

// Whether every known value is a whole number of at least 0.
// [[Rcpp::export(rng = false)]]
bool holds_counts_cpp(const Rcpp::NumericVector& values) {
  return std::all_of(values.begin(), values.end(), [](double value) {
    return std::isnan(value) || (value >= 0 && std::isfinite(value) && value == std::floor(value));
  });
}
