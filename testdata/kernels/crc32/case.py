tier, cov = "lane", 4
targets = ALL + ["gfx1100", "gfx1030O0"]
n = 192
grid, group = [n], [64]
start = np.cumsum(ints(0, 40, n + 1)).astype(u32)
args = [In("data", bits(int(start[-1]) + 3 & ~3, u8)), In("start", start), Out("crc", u32, n)]
