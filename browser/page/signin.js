// Tells a sign-in page from a signed-in one that happens to have a password field.

const SIGN_IN_WORDS = /\b((log|sign)[ -]?(in|on)|anmeld(en|ung)|einloggen|connexion|se connecter|iniciar sesión|inloggen|accedi|entrar)\b|ログイン|登录|войти/i
const SIGN_OUT_WORDS = /^\W*((log|sign)[ -]?(out|off)|abmelden|ausloggen|(se )?déconne\w+|cerrar sesión|uitloggen)\b|ログアウト|退出登录|выйти/i
const SIGN_IN_PATH = /[/#._-](log[_-]?(in|on)|sign[_-]?(in|on)|sso|auth|authorize|sessions?\/new)(\.\w+)?(\/|$)/i
/** A page that only offers ways to sign in says little. */
const MAX_SIGN_IN_TEXT = 1500, MAX_SIGN_IN_ELEMENTS = 3000

/** @param {Element} el */
const captionOfButton = el => squeeze(el instanceof HTMLInputElement ? el.value : el.textContent || el.ariaLabel).slice(0, 80)

function asksToSignIn() {
  if (!document.body) return false
  const all = descendantsOf(document.body)
  const buttons = all.filter(el => el.matches('a[href],button,input[type=submit],input[type=button],[role=button],[role=menuitem]'))
  const fields = all.filter(el => el instanceof HTMLInputElement).filter(el => /^(text|email|tel|password)$/.test(el.type) && isVisible(el))
  const passwords = fields.filter(isPassword)
  // Two are for choosing a new one.
  if (passwords.length > 1 && passwords.every(el => el.form === passwords[0].form)) return false
  if (buttons.some(el => SIGN_OUT_WORDS.test(captionOfButton(el)) && isVisible(el))) return false

  const offers = buttons.filter(el => SIGN_IN_WORDS.test(captionOfButton(el)) && isVisible(el))
  const headings = [document.title, ...all.filter(el => el.matches('h1,h2') && isVisible(el)).slice(0, 2).map(el => squeeze(el.textContent))]
  const titled = headings.some(text => text.length < 80 && SIGN_IN_WORDS.test(text))
  const addressed = SIGN_IN_PATH.test(location.pathname + location.hash.split('?')[0])
  if (passwords.length) {
    if (offers.some(el => !el.matches('a') || !passwords[0].form)) return true
    const hasAccount = buttons.some(el => SIGN_OUT_WORDS.test(captionOfButton(el)))
    const withName = passwords[0].autocomplete === 'current-password' && fields.some(el => /username|email/.test(el.autocomplete) && !el.value)
    return !hasAccount && (titled || addressed || withName)
  }

  // It asks for the name first, or only offers single sign-on.
  if (all.length > MAX_SIGN_IN_ELEMENTS) return false
  const text = squeeze(document.body.innerText)
  if (text.length > MAX_SIGN_IN_TEXT) return false
  const asksName = fields.some(el => el.type === 'email' || /user|mail|login|identifier/i.test(el.name + el.id + el.autocomplete))
  const demands = /\b(please|must|need to|have to) (be )?(log|sign)(ged|ed)?[ -]?in\b|\bsession (has )?(expired|timed out)\b/i.test(text)
  return ((titled || addressed) && (asksName || offers.length > 0)) || (demands && (offers.length > 0 || addressed || text.length < 200))
}
