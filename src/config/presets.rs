//! The mail providers whose servers and limits briefd knows.

pub struct Preset {
    pub name: &'static str,
    pub smtp_host: &'static str,
    pub smtp_port: u16,
    pub imap_host: &'static str,
    /// How the provider signs its Authentication-Results.
    pub authserv: &'static str,
    pub per_minute: u32,
    pub login_advice: &'static str,
}

pub const PRESETS: [Preset; 5] = [
    Preset {
        name: "gmail",
        smtp_host: "smtp.gmail.com",
        smtp_port: 465,
        imap_host: "imap.gmail.com",
        authserv: "google.com",
        per_minute: 30,
        login_advice: "Gmail needs an app password, which takes 2-step verification, or [mail.oauth2]",
    },
    Preset {
        name: "outlook",
        smtp_host: "smtp.office365.com",
        smtp_port: 587,
        imap_host: "outlook.office365.com",
        authserv: "microsoft.com",
        per_minute: 25,
        login_advice: "Outlook no longer takes passwords; set up [mail.oauth2], run `briefd login`, \
                       and have SMTP AUTH switched on for the mailbox",
    },
    Preset {
        name: "qq",
        smtp_host: "smtp.qq.com",
        smtp_port: 465,
        imap_host: "imap.qq.com",
        authserv: "qq.com",
        per_minute: 15,
        login_advice: "QQ needs IMAP/SMTP switched on, its authorisation code (授权码) as the password, \
                       and `from` equal to the login",
    },
    Preset {
        name: "163",
        smtp_host: "smtp.163.com",
        smtp_port: 465,
        imap_host: "imap.163.com",
        authserv: "163.com",
        per_minute: 15,
        login_advice: "163 needs IMAP/SMTP switched on, its authorisation code (授权码) as the password, \
                       and `from` equal to the login",
    },
    Preset {
        name: "fastmail",
        smtp_host: "smtp.fastmail.com",
        smtp_port: 465,
        imap_host: "imap.fastmail.com",
        authserv: "messagingengine.com",
        per_minute: 30,
        login_advice: "Fastmail needs an app password",
    },
];
