export default function ({ data }) {
  if (window.semalignToken === data.token) return;
  window.semalignToken = data.token;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data.name}=${data.token}; Path=/; Max-Age=${data.seconds}; SameSite=Strict${secure}`;
  fetch("stay-signed-in", { method: "POST", keepalive: true }).catch(() => {});
}
