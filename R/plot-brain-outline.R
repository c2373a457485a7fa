# The outlines of a brain map. They are schematic: smooth curves through a few points, drawn to the
# extent of the MNI template, in millimetres.

MNI_BOX <- list(low = c(-90, -126, -72), high = c(90, 90, 108))

# A region this near the midline is drawn in both hemispheres.
MIDLINE_MM <- 3

outline_points <- function(...) matrix(c(...), ncol = 2, byrow = TRUE)

both_sides <- function(right) list(right, right %*% diag(c(-1, 1)))

# Each shape covers those before it.
SHAPES_FROM_SIDE <- list(
  stem = outline_points(-14, -10, -13, -32, -24, -48, -33, -66, -44, -66, -42, -45, -38, -12),
  cerebellum = outline_points(
    -36, -30, -42, -52, -60, -61, -80, -53, -91, -35, -84, -18, -55, -8
  ),
  cerebrum = outline_points(
    72, 4, 66, 30, 48, 54, 20, 72, -12, 80, -44, 79, -72, 63, -93, 36, -106, 6, -100, -13, -80, -20,
    -56, -24, -34, -32, -12, -44, 10, -47, 24, -37, 27, -25, 42, -23, 62, -17
  )
)

SHAPES_FROM_TOP <- both_sides(outline_points(
  1, 50, 3, 68, 16, 72, 36, 63, 53, 40, 63, 10, 71, -22, 68, -52, 54, -80, 34, -100, 14, -106,
  3, -98, 1, -78, 1, -40, 1, 10
))

SHAPES_FROM_BACK <- c(
  list(outline_points(
    0, -10, 35, -14, 55, -32, 45, -53, 22, -60, 0, -53, -22, -60, -45, -53, -55, -32, -35, -14
  )),
  both_sides(outline_points(
    1, 58, 3, 75, 16, 80, 38, 71, 57, 50, 68, 22, 71, -8, 63, -31, 46, -43, 28, -38, 16, -22,
    4, -12, 1, 4, 1, 30
  ))
)

# `hemisphere` is -1 or 1 where a view shows only that side, and 0 for both.
brain_view <- function(title, axes, shapes, sides, hemisphere = 0) {
  list(
    title = title, axes = axes, shapes = shapes, sides = sides, hemisphere = hemisphere,
    mirror = if (hemisphere < 0) -1 else 1
  )
}

BRAIN_VIEWS <- list(
  left = brain_view("left hemisphere", c("y", "z"), SHAPES_FROM_SIDE, c("A", "P"), -1),
  top = brain_view("from above", c("x", "y"), SHAPES_FROM_TOP, c("L", "R")),
  right = brain_view("right hemisphere", c("y", "z"), SHAPES_FROM_SIDE, c("P", "A"), 1),
  back = brain_view("from behind", c("x", "z"), SHAPES_FROM_BACK, c("L", "R"))
)

view_outline <- function(view) {
  do.call(rbind, Map(function(points, part) {
    closed <- function(axis) {
      stats::spline(c(points[, axis], points[1, axis]), n = 150, method = "periodic")$y
    }
    data.frame(x = view$mirror * closed(1), y = closed(2), part = part)
  }, view$shapes, seq_along(view$shapes)))
}
