// Drops the second half of a double click on a form's button. It would send the form again, and cut the first run short.
// Times are compared, since a touch screen counts no double clicks.

if (!document.documentElement.dataset.guardsForms) {
  document.documentElement.dataset.guardsForms = "true";
  const DOUBLE_CLICK_MS = 500;
  let sentAt = -Infinity;
  window.addEventListener("input", () => (sentAt = -Infinity), true); // a changed form may be sent at once
  window.addEventListener(
    "click",
    (event) => {
      if (!(event.target instanceof Element && event.target.closest(".stFormSubmitButton"))) sentAt = -Infinity;
      else if (event.timeStamp - sentAt > DOUBLE_CLICK_MS) sentAt = event.timeStamp;
      else event.stopPropagation();
    },
    true,
  );
}
