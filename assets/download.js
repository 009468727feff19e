// A button that saves `data.text`, which was sent with the page, as the file `data.name`.

export default function ({ parentElement, data }) {
  const button = parentElement.querySelector("button");
  button.textContent = data.label;
  button.onclick = () => {
    const href = URL.createObjectURL(new Blob([data.text]));
    Object.assign(document.createElement("a"), { href, download: data.name }).click();
    URL.revokeObjectURL(href);
  };
}
