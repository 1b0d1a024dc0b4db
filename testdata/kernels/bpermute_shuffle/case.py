tier = "wave"
targets = ["gfx1030", "gfx900", "gfx803"]
n = 256
grid, group = [n], [128]
x = bits(n)
args = [In("x", x), Out("out", u32, 4 * n)]


def model(wave):
    v = x.reshape(-1, wave)
    scattered = np.zeros_like(v)
    scattered[:, (np.arange(wave) * 7 + 3) % wave] = v
    return {"out": np.stack([np.take_along_axis(v, v % wave, 1), np.roll(v, -5, 1), scattered,
                             np.cumsum(v, 1, u32)], 2)}
