// Replaces the static figure with sliders over the tables that its snippet printed:
// one table for each contrast, with one column for each share of squares.
{
  const box = document.getElementById("explorer");
  const tables = document.querySelectorAll(`[data-snippet="${box.dataset.grid}"] table`);
  const grid = [...tables].map((table) => [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent)));
  const contrasts = grid.map(([[corner]]) => corner.replace("contrast=", ""));
  const shares = grid[0][0].slice(1);
  const samples = new URL("../samples/samples.png", box.querySelector("img").src);

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  box.replaceChildren();

  const sliders = [["Target contrast", contrasts, "0.6"], ["Share of squares", shares, "50%"]].map(([name, values, start]) => {
    const label = add(box, "label", { className: "row" });
    add(label, "span", { textContent: name });
    // With autocomplete on, going back would restore the thumb after the numbers were drawn.
    const input = add(label, "input", { type: "range", autocomplete: "off", max: values.length - 1, value: values.indexOf(start) });
    return { values, input, shown: add(label, "b") };
  });

  const picture = add(box, "div", { className: "samples", role: "img" });
  picture.style.backgroundImage = `url("${samples}")`;

  const results = add(box, "div", { ariaLive: "polite" });
  const groups = {
    "Accuracy on the target": ["Source only", "Standardise", "CORAL", "AutoAdapt", "Oracle"],
    "CORAL's joint error": ["Measured", "Floor"],
  };
  const bars = Object.entries(groups).flatMap(([title, names]) => {
    add(results, "p", { className: "group", textContent: title });
    return names.map((name) => {
      const row = add(results, "div", { className: "row" });
      add(row, "span", { textContent: name });
      const bar = add(add(row, "div", { className: "track" }), "div");
      return { bar, shown: add(row, "span", { className: "measured" }) };
    });
  });

  const draw = () => {
    const [contrast, share] = sliders.map(({ values, input, shown }) => {
      shown.textContent = input.ariaValueText = values[input.value];
      return input.valueAsNumber;
    });
    const strip = contrast * shares.length + share;
    picture.style.backgroundPositionY = `${(100 * strip) / (contrasts.length * shares.length - 1)}%`;
    picture.ariaLabel = `Ten target images at contrast ${contrasts[contrast]}, with ${shares[share]} squares`;
    grid[contrast].slice(1).forEach(([, ...values], row) => {
      bars[row].bar.style.width = `${Math.min(100, 100 * values[share])}%`;
      bars[row].shown.textContent = values[share];
    });
  };
  box.addEventListener("input", draw);
  draw();
}
