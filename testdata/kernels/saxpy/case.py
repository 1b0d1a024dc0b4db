tier, cov = "lane", 4
targets = ALL + ["gfx1100", "gfx950", "gfx1030O0"]
grid, group = [1024], [256]
# Fused or not: half an ulp of a product below 2, and the rounding of a sum below 4.
args = [In("x", uniform(-1, 1, 1000)), InOut("y", uniform(-1, 1, 1000), abs=3e-7), f32(1.75), u32(1000)]
n = 1 << 26
bench = dict(grid=[n], group=group, args=[Tile("x", 4 * n), Tile("y", 4 * n), f32(1.75), u32(n)])
