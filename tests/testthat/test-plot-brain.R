places <- data.frame(
  region = c("front", "back", "other", "idle"), mni_x = c(-30, -20, 40, 10),
  mni_y = c(50, -80, 0, 0), mni_z = c(10, 0, 50, 0)
)

toy_brain <- function(names = places$region) {
  edges <- data.frame(from = names[1], to = names[2:3], score = 2:1, estimate = c(0.2, -0.6))
  toy_network(cbind(edges, sign = c(1L, -1L)), names)
}

drawn <- function(plot, geom) {
  layers <- which(vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA))
  ggplot2::layer_data(plot, layers[1])
}

test_that("a brain map puts left on the left, and draws stronger edges wider", {
  withr::local_pdf(NULL)
  map <- plot(toy_brain(), "brain", coordinates = places[4:1, ], views = "top")
  labels <- drawn(map, "GeomTextRepel")
  expect_equal(labels$label, c("front", "back", "other"))
  expect_equal(diff(labels$x), diff(places$mni_x[1:3]))
  expect_equal(diff(labels$y), diff(places$mni_y[1:3]))
  marks <- drawn(map, "GeomText")
  expect_lt(marks$x[marks$label == "L"], marks$x[marks$label == "R"])
  arrows <- drawn(map, "GeomCurve")
  expect_equal(arrows$colour[which.max(arrows$linewidth)], COOL)
  expect_silent(print(map))
})

test_that("a view from the side holds one hemisphere, and faces the way that it is marked", {
  map <- plot(toy_brain(), "brain", coordinates = places, views = "left")
  labels <- drawn(map, "GeomTextRepel")
  expect_equal(labels$label[order(labels$x)], c("front", "back"))
  marks <- drawn(map, "GeomText")
  expect_lt(marks$x[marks$label == "A"], marks$x[marks$label == "P"])
  expect_equal(nrow(drawn(map, "GeomCurve")), 1)
})

test_that("long names give way to numbers and a key", {
  names <- strrep(c("a", "b", "c", "d"), 60)
  map <- plot(toy_brain(names), "brain", coordinates = places[-1], views = "top")
  expect_equal(drawn(map, "GeomTextRepel")$label, c("1", "2", "3"))
  expect_match(map$labels$caption, paste("2", names[2]))
})

test_that("a brain map draws pairs without a direction, and an empty network", {
  withr::local_pdf(NULL)
  empty <- toy_brain()
  empty$edges <- empty$edges[0, ]
  for (fit in list(toy_cdd(), empty)) {
    expect_silent(print(plot(fit, "brain", coordinates = places[-1], views = c("back", "right"))))
  }
})

test_that("a brain map refuses positions that are not MNI coordinates", {
  refused <- function(pattern, ...) {
    expect_error(plot(toy_brain(), "brain", ...), pattern, class = "copulanet_error_argument")
  }
  refused("three")
  refused("three", coordinates = places[1:3])
  refused("Outside the brain.*other", coordinates = places[-1] + 60)
  refused("millimetres", coordinates = places[-1] / 100)
  refused("some of", coordinates = places, views = "below")
})
